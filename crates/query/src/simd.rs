//! Running a loop with the widest vector instructions that the processor has.

#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod trial;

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
    /// AVX-512. A loop over components of more than 4 bytes keeps to AVX2 unless it proves quicker.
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
}

/// Runs `body` over `rows` of `T`, compiled again for the level that suits it.
///
/// `body` is the one caller of the user's closure, so that is inlined into it whatever its size.
/// A small `body` is then inlined into each variant, and a large one is shared at no loss.
/// `closure` is a parameter of its own so that the compiler knows no row aliases its captures.
#[inline(always)]
pub(crate) fn dispatch<T: Term, A, C, B: Fn(A, &mut C)>(
    rows: usize,
    arguments: A,
    closure: &mut C,
    body: B,
) {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    if let best @ (SimdLevel::Avx2 | SimdLevel::Avx512) = SimdLevel::current() {
        let (level, trial) = match best {
            SimdLevel::Avx512 if !T::NARROW => {
                trial::choose(x86::avx512::<A, C, B> as *const () as usize, rows)
            }
            _ => (best, None),
        };
        // SAFETY: the best level comes from detecting its features, and no other is above it.
        unsafe {
            match level {
                SimdLevel::Avx512 => x86::avx512(arguments, closure, body),
                _ => x86::avx2(arguments, closure, body),
            }
        }
        if let Some(trial) = trial {
            trial.finish();
        }
        return;
    }
    let _ = (rows, T::NARROW);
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
    pub(super) fn avx2<A, C, B: Fn(A, &mut C)>(arguments: A, closure: &mut C, body: B) {
        body(arguments, closure);
    }

    #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
    pub(super) fn avx512<A, C, B: Fn(A, &mut C)>(arguments: A, closure: &mut C, body: B) {
        body(arguments, closure);
    }
}
