//! The ways in which the programs can have been compiled.

/// One set of compiler settings, used for every library alike.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Build {
    Release,
    Native,
    NoLto,
    Debug,
}

impl Build {
    /// The flag of `cargo xtask bench` that asks for it, without its dashes.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Release => None,
            Self::Native => Some("native"),
            Self::NoLto => Some("no-lto"),
            Self::Debug => Some("debug"),
        }
    }

    /// Its settings, in words.
    pub fn settings(self) -> &'static str {
        match self {
            Self::Release => "thin LTO and one codegen unit",
            Self::Native => "thin LTO, one codegen unit and `-C target-cpu=native`",
            Self::NoLto => "Cargo's default release profile",
            Self::Debug => "no optimisation",
        }
    }
}
