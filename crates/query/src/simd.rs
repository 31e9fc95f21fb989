//! Running a loop with the widest vector instructions that the processor has.

use crate::term::Term;

/// The vector instructions that `for_each` and `for_each_chunk` are run with.
///
/// Rust fuses and reorders no float operations, so results are the same at every level. Levels
/// compare by width, which means something only within one family of processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// Whatever the program was compiled for. The only level without `std`, and off x86-64.
    Baseline,
    /// AVX2.
    Avx2,
    /// AVX-512, for loops whose components take at most 4 bytes each. Others use AVX2.
    Avx512,
}

impl SimdLevel {
    /// The level in use: the processor's best, capped by the environment variable `SHOAL_SIMD`
    /// (`baseline`, `avx2` or `avx512`), which is read once.
    ///
    /// # Panics
    /// If the variable is set to anything else.
    #[inline]
    pub fn current() -> Self {
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        return *x86::LEVEL;
        #[cfg(not(all(feature = "std", target_arch = "x86_64")))]
        Self::Baseline
    }

    /// The level for a loop over `T`. For wider values AVX-512 gains nothing over AVX2, and lets
    /// the compiler use gathers and scatters, which can be many times slower than scalar code.
    #[inline]
    pub(crate) fn for_term<T: Term>() -> Self {
        if T::NARROW { Self::current() } else { Self::current().min(Self::Avx2) }
    }
}

/// Runs `body`, compiled again for `level`, which must not be above [`SimdLevel::current`].
///
/// `body` is the one caller of the user's closure, so that is inlined into it whatever its size.
/// A small `body` is then inlined into each variant, and a large one is shared at no loss.
/// `closure` is a parameter of its own so that the compiler knows no row aliases its captures.
#[inline(always)]
pub(crate) fn dispatch<A, C>(
    level: SimdLevel,
    arguments: A,
    closure: &mut C,
    body: impl Fn(A, &mut C),
) {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    match level {
        // SAFETY: this level comes only from detecting its features.
        SimdLevel::Avx512 => return unsafe { x86::avx512(arguments, closure, body) },
        // SAFETY: so does this one.
        SimdLevel::Avx2 => return unsafe { x86::avx2(arguments, closure, body) },
        SimdLevel::Baseline => {}
    }
    debug_assert_eq!(level, SimdLevel::Baseline);
    body(arguments, closure);
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod x86 {
    use std::is_x86_feature_detected;
    use std::sync::LazyLock;

    use super::SimdLevel;

    pub(super) static LEVEL: LazyLock<SimdLevel> = LazyLock::new(|| detect().min(cap()));

    macro_rules! all_detected {
        ($($feature:tt)*) => { true $(&& is_x86_feature_detected!($feature))* };
    }

    fn detect() -> SimdLevel {
        if !all_detected!("avx2" "fma" "bmi1" "bmi2" "popcnt") {
            SimdLevel::Baseline
        } else if all_detected!("avx512f" "avx512bw" "avx512dq" "avx512vl") {
            SimdLevel::Avx512
        } else {
            SimdLevel::Avx2
        }
    }

    fn cap() -> SimdLevel {
        let cap = std::env::var_os("SHOAL_SIMD").unwrap_or_default();
        match cap.to_str() {
            Some("baseline") => SimdLevel::Baseline,
            Some("avx2") => SimdLevel::Avx2,
            Some("avx512" | "") => SimdLevel::Avx512,
            _ => panic!(
                "SHOAL_SIMD is {cap:?}; set it to `baseline`, `avx2` or `avx512`, or unset it"
            ),
        }
    }

    #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
    pub(super) fn avx2<A, C>(arguments: A, closure: &mut C, body: impl Fn(A, &mut C)) {
        body(arguments, closure);
    }

    #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
    pub(super) fn avx512<A, C>(arguments: A, closure: &mut C, body: impl Fn(A, &mut C)) {
        body(arguments, closure);
    }
}
