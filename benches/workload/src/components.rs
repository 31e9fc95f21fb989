//! Macros that declare the same components in each library's crate, under that library's derive.

/// Declares the components of the storage and query rows, each with the given attributes.
#[macro_export]
macro_rules! components {
    ($(#[$attr:meta])*) => {
        $crate::columns!([$(#[$attr])*] $crate::V3: Pos Vel Acc Rot Extra);
        $crate::columns!([$(#[$attr])*] $crate::V3: F0 F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11);
        $crate::columns!([$(#[$attr])*] f32: X Y Z Dx Dy Dz);
    };
}

/// Declares one component for each name, all wrapping the same payload.
#[macro_export]
macro_rules! columns {
    ($attrs:tt $payload:ty: $($name:ident)+) => {
        $($crate::columns!(@one $attrs $payload, $name);)+
    };
    (@one [$(#[$attr:meta])*] $payload:ty, $name:ident) => {
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        $(#[$attr])*
        #[repr(transparent)]
        pub struct $name(pub $payload);
    };
}

/// Evaluates an expression with a name bound to a value of filler component number `$index`.
#[macro_export]
macro_rules! with_filler {
    ($index:expr, |$filler:ident| $body:expr) => {
        $crate::with_filler!(
            @arms $index, $filler, $body,
            0 F0 1 F1 2 F2 3 F3 4 F4 5 F5 6 F6 7 F7 8 F8 9 F9 10 F10 11 F11
        )
    };
    (@arms $index:expr, $filler:ident, $body:expr, $($number:literal $name:ident)+) => {
        match $index {
            $($number => {
                let $filler = $name::default();
                $body;
            })+
            index => unreachable!("there is no filler {index}"),
        }
    };
}

/// Evaluates an expression with a name bound to the tuple of components for entity `$i` of a shape.
#[macro_export]
macro_rules! with_bundle {
    ($shape:expr, $i:expr, |$bundle:ident| $body:expr) => {{
        use $crate::{data, store::Shape};
        let i = $i;
        let (p, v) = (data::pos(i), data::vel(i));
        match $shape {
            Shape::Pair => {
                let $bundle = (Pos(p), Vel(v));
                $body
            }
            Shape::Marked => {
                let $bundle = (Pos(p), Vel(v), Extra(data::EXTRA));
                $body
            }
            Shape::Quad => {
                let $bundle = (Pos(p), Vel(v), Acc(data::acc(i)), Rot(data::rot(i)));
                $body
            }
            Shape::Scalars => {
                let $bundle = (X(p[0]), Y(p[1]), Z(p[2]), Dx(v[0]), Dy(v[1]), Dz(v[2]));
                $body
            }
        }
    }};
}

/// Calls a library's macro for each `terms-*` row, with the components that it reads beside `Pos`.
#[macro_export]
macro_rules! with_terms {
    ($route:ident) => {
        [
            $route!(&$crate::rows::TERMS_1,),
            $route!(&$crate::rows::TERMS_3, v Vel a F0),
            $route!(&$crate::rows::TERMS_5, v Vel a F0 b F1 c F2),
            $route!(&$crate::rows::TERMS_10, v Vel a F0 b F1 c F2 d F3 e F4 f F5 g F6 h F7),
        ]
    };
}
