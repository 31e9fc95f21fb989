//! Where a type's fields lie among its words, and rounding the floats there.

use shoal_persist::shape::{Part, PartId, Primitive, Shape};

/// The fields of a tuple or struct, each with its name or position.
fn fields(part: &Part) -> Option<Vec<(String, PartId)>> {
    match part {
        Part::Tuple(fields) | Part::TupleStruct { fields, .. } => {
            Some(fields.iter().enumerate().map(|(place, &id)| (place.to_string(), id)).collect())
        }
        Part::Struct { fields, .. } => {
            Some(fields.iter().map(|field| (field.name.clone(), field.part)).collect())
        }
        _ => None,
    }
}

/// How many words a part takes, if that is always the same. `visit` is told of each float in it:
/// where it lies if the part starts at `start`, and whether it is an `f64`.
fn measure(
    shape: &Shape,
    id: PartId,
    start: usize,
    visit: &mut dyn FnMut(usize, bool),
) -> Option<usize> {
    use Primitive::*;
    match &shape[id] {
        Part::Primitive(float @ (F32 | F64)) => {
            visit(start, *float == F64);
            Some(if *float == F64 { 2 } else { 1 })
        }
        Part::Primitive(Bool | Char | U8 | U16 | U32 | I8 | I16 | I32) => Some(1),
        Part::Primitive(U64 | I64) | Part::Entity => Some(2),
        Part::Primitive(U128 | I128) => Some(4),
        part => fields(part)?
            .into_iter()
            .try_fold(0, |len, (_, id)| Some(len + measure(shape, id, start + len, visit)?)),
    }
}

/// How many words each value takes, if that is always the same.
pub(crate) fn fixed_len(shape: &Shape) -> Option<usize> {
    measure(shape, Shape::ROOT, 0, &mut |_, _| {})
}

/// Replaces some floats of a value by whole numbers of steps, and back.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quantizer {
    /// In the order of their words.
    floats: Vec<Float>,
}

#[derive(Clone, Copy, Debug)]
struct Float {
    start: usize,
    is_f64: bool,
    step: f64,
}

impl Quantizer {
    /// Rounds each float at or within `path` to multiples of `step`, or says why it cannot.
    pub(crate) fn add(&mut self, shape: &Shape, path: &str, step: f64) -> Result<(), String> {
        const MOVES: &str = "it is or follows a list, text, option or enum; put the floats first";
        let (mut id, mut start) = (Shape::ROOT, 0);
        for name in path.split('.').filter(|_| !path.is_empty()) {
            let fields = fields(&shape[id]).unwrap_or_default();
            let place = fields.iter().position(|field| field.0 == name);
            let place = place.ok_or_else(|| format!("there is no field `{name}` in `{shape}`"))?;
            for (_, earlier) in &fields[..place] {
                start += measure(shape, *earlier, 0, &mut |_, _| {}).ok_or(MOVES)?;
            }
            id = fields[place].1;
        }
        let mut found = Vec::new();
        measure(shape, id, start, &mut |start, is_f64| found.push(Float { start, is_f64, step }))
            .ok_or(MOVES)?;
        if found.is_empty() {
            return Err("it holds no float".into());
        }
        // The sort is stable and the first of equals stays, so a later call overrides an earlier one.
        self.floats.splice(..0, found);
        self.floats.sort_by_key(|float| float.start);
        self.floats.dedup_by_key(|float| float.start);
        Ok(())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.floats.is_empty()
    }

    /// Each float's first word and its step, for the handshake.
    pub(crate) fn describe(&self) -> String {
        let floats = self.floats.iter();
        floats.map(|float| format!(", word {} in steps of {}", float.start, float.step)).collect()
    }

    /// A number that is out of range becomes the nearest that is within, and NaN becomes zero.
    #[inline]
    pub(crate) fn round(&self, words: &mut [u32]) {
        self.convert(words, |float, bits| {
            let value = if float.is_f64 {
                f64::from_bits(bits)
            } else {
                f32::from_bits(bits as u32).into()
            };
            let steps = value / float.step;
            // `round` is a slow call on the baseline of x86-64.
            let steps = steps + 0.5f64.copysign(steps);
            if float.is_f64 { steps as i64 as u64 } else { steps as i32 as u64 }
        });
    }

    #[inline]
    pub(crate) fn restore(&self, words: &mut [u32]) {
        self.convert(words, |float, steps| match float.is_f64 {
            true => (steps as i64 as f64 * float.step).to_bits(),
            false => ((f64::from(steps as i32) * float.step) as f32).to_bits().into(),
        });
    }

    /// Floats past the end of `words` are left for the value's reader to complain of.
    #[inline(always)]
    fn convert(&self, words: &mut [u32], convert: impl Fn(&Float, u64) -> u64) {
        for float in &self.floats {
            match (words.get_mut(float.start..).unwrap_or_default(), float.is_f64) {
                ([word, ..], false) => *word = convert(float, (*word).into()) as u32,
                ([low, high, ..], true) => {
                    let bits = convert(float, u64::from(*high) << 32 | u64::from(*low));
                    (*low, *high) = (bits as u32, (bits >> 32) as u32);
                }
                _ => {}
            }
        }
    }
}
