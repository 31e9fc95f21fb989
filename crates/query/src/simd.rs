//! Running a loop with the widest vector instructions that the processor has.

use crate::term::Term;

/// The vector instructions that `for_each` and `for_each_chunk` are run with.
///
/// Rust fuses and reorders no float operations, so each result that it defines is the same at every
/// level. Levels compare by width, which means something only within one family of processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// Whatever the program was compiled for. The only level without `std`, and off x86-64.
    Baseline,
    /// AVX2.
    Avx2,
    /// AVX-512. A loop over components of more than 4 bytes keeps to AVX2, unless its query has
    /// the filter [`UseAvx512`](crate::UseAvx512).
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

/// Runs `body`, a loop over the terms `T`, compiled again for the level that suits those terms.
///
/// `body` must be the one caller of the user's closure, so that the closure is inlined whatever its
/// size. `closure` is a parameter of its own so that the compiler knows no row aliases its captures.
#[inline(always)]
#[allow(clippy::collapsible_if)]
pub(crate) fn dispatch<T: Term, A, C, B: Fn(A, &mut C)>(arguments: A, closure: &mut C, body: B) {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    {
        let level = SimdLevel::current();
        // On wider components the compiler may turn to gathers and scatters, which can be ten
        // times slower than AVX2. The test is a constant, so such a loop is compiled only twice.
        if const { T::NARROW || T::USE_AVX512 } {
            if level == SimdLevel::Avx512 {
                // SAFETY: the level comes from detecting its features.
                return unsafe { x86::avx512(arguments, closure, body) };
            }
        }
        // SAFETY: the level comes from detecting its features, which include those of AVX2.
        unsafe {
            match level {
                SimdLevel::Avx2 | SimdLevel::Avx512 => x86::avx2(arguments, closure, body),
                SimdLevel::Baseline => x86::baseline(arguments, closure, body),
            }
        }
    }
    #[cfg(not(all(feature = "std", target_arch = "x86_64")))]
    {
        let _ = (T::NARROW, T::USE_AVX512);
        body(arguments, closure);
    }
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

    macro_rules! variants {
        ($($name:ident: $features:literal,)*) => {$(
            #[target_feature(enable = $features)]
            pub(super) fn $name<A, C, B: Fn(A, &mut C)>(arguments: A, closure: &mut C, body: B) {
                let mut run = None;
                point_to_run(&mut run);
                if let Some(run) = run {
                    run(arguments, closure, body);
                }
            }
        )*};
    }

    // The baseline names a feature too, so that rustc leaves the inlining of these calls to LLVM.
    variants! {
        baseline: "sse2",
        avx2: "avx2,fma,bmi1,bmi2,popcnt",
        avx512: "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl",
    }

    /// Hides the call of [`run`] from the compiler until the closure has been inlined into it.
    ///
    /// Called directly, `run` would be copied first, and a large closure with three callers is
    /// inlined into none. The pointer is seen through later, and then each variant gets it all.
    #[inline]
    fn point_to_run<A, C, B: Fn(A, &mut C)>(pointer: &mut Option<fn(A, &mut C, B)>) {
        *pointer = Some(run);
    }

    #[inline(always)]
    fn run<A, C, B: Fn(A, &mut C)>(arguments: A, closure: &mut C, body: B) {
        body(arguments, closure);
    }
}
