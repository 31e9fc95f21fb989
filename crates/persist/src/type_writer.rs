//! Writing one type's values in batches: recording their shape, and checking that they read back.

use std::any::Any;
use std::ops::Range;

use shoal_comp::Descriptor;
use shoal_ent::ColumnView;

use crate::codec::{Codec, Row};
use crate::decode::{Budget, Decoder};
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::forms::{Forms, Picked};
use crate::order::Order;
use crate::shape::Shape;
use crate::shape::guide::{Findings, Guide, Rules};
use crate::shape::guided::Guided;
use crate::shape::observe::Observer;
use crate::shape::stored::ShapeUpdate;
use crate::stack::with_room_for;
use crate::{Limits, SaveError};

/// How many parts are found irregular one by one, before the whole shape is taken to be.
const MAX_RETRIES: usize = 16;

/// Writes the values of one type to one file.
///
/// It keeps this promise: the type reads every recorded part of its shape just as it was written,
/// and each such part has been read back once.
pub(crate) struct TypeWriter<'a> {
    descriptor: &'a Descriptor,
    codec: &'a Codec,
    limits: Limits,
    observer: Observer,
    forms: Forms,
    /// About the most bytes that a part of a value takes in place.
    largest_part: u64,
    /// The most that a load charges for one item of a collection.
    heaviest_item: u64,
    is_irregular: bool,
}

/// What goes with a batch of values.
pub(crate) struct Written {
    /// An encoded [`ShapeUpdate`], or nothing.
    pub(crate) shape: Vec<u8>,
    /// What a load charges for the shape and for the items of collections. It is exact if every
    /// value was read back, and otherwise an upper bound.
    pub(crate) memory: u64,
}

/// The values of a batch that are looked at closely. Their indices count from the batch's first.
type Samples<'v> = Vec<(Row<'v>, Picked)>;

impl<'a> TypeWriter<'a> {
    pub(crate) fn new(descriptor: &'a Descriptor, codec: &'a Codec, limits: Limits) -> Self {
        Self {
            descriptor,
            codec,
            limits,
            observer: Observer::new(),
            forms: Forms::new(),
            largest_part: descriptor.layout().size() as u64,
            heaviest_item: 0,
            is_irregular: false,
        }
    }

    /// Appends some rows as one batch. The first is read back, or all if `verify` is set.
    pub(crate) fn rows<'v>(
        &mut self,
        runs: impl Iterator<Item = (&'v ColumnView<'v>, Range<usize>)>,
        verify: bool,
        encoder: &mut Encoder,
    ) -> Result<Written, SaveError> {
        let codec = self.codec;
        self.batch(verify, encoder, |encoder, samples| {
            let mut count = 0;
            for (column, run) in runs {
                (codec.encode_rows)(column, run.clone(), encoder)?;
                for picked in encoder.forms.picked.drain(..) {
                    let value = (codec.row)(column, run.start + picked.index);
                    samples.push((value, Picked { index: count + picked.index, ..picked }));
                }
                count += run.len();
            }
            Ok(count)
        })
    }

    /// Appends some values as one batch, and reads each back.
    pub(crate) fn values(
        &mut self,
        values: &[&dyn Any],
        encoder: &mut Encoder,
    ) -> Result<Written, SaveError> {
        let codec = self.codec;
        self.batch(true, encoder, |encoder, samples| {
            for (index, &value) in values.iter().enumerate() {
                (codec.encode)(value, encoder)?;
                let picked = encoder.forms.picked.pop();
                samples.extend(
                    picked.map(|picked| (Row::Borrowed(value), Picked { index, ..picked })),
                );
            }
            Ok(values.len())
        })
    }

    fn batch<'v>(
        &mut self,
        verify: bool,
        encoder: &mut Encoder,
        encode: impl FnOnce(&mut Encoder, &mut Samples<'v>) -> Result<usize, ValueError>,
    ) -> Result<Written, SaveError> {
        let (start, mut samples) = (encoder.bytes.len(), Vec::new());
        self.forms.want(if verify { usize::MAX } else { 1 });
        std::mem::swap(&mut self.forms, &mut encoder.forms);
        let count = encode(encoder, &mut samples);
        std::mem::swap(&mut self.forms, &mut encoder.forms);
        let written = count.and_then(|count| self.check(encoder, start, count, &samples));
        written.map_err(|error| error.writing(self.descriptor.name()))
    }

    /// Checks the `count` values from `start` to the end of the encoder's bytes.
    fn check(
        &mut self,
        encoder: &Encoder,
        start: usize,
        count: usize,
        samples: &Samples<'_>,
    ) -> Result<Written, ValueError> {
        let mut grew = Vec::with_capacity(samples.len());
        for (value, picked) in samples {
            grew.push(picked.is_new && (self.codec.observe)(value.get(), &mut self.observer)?);
        }
        let witnesses = samples.iter().zip(&grew).filter(|(_, grew)| **grew);
        let witnesses: Vec<&Picked> = witnesses.map(|((_, picked), _)| picked).collect();
        if !witnesses.is_empty() {
            let largest = Guide::new(self.observer.shape().clone()).largest_part;
            self.largest_part = self.largest_part.max(largest);
            self.is_irregular = self.observer.shape().is_irregular();
        }

        let (mut read, mut charged) = (0, 0u64);
        for ((value, picked), grew) in samples.iter().zip(grew) {
            // Within an irregular part, a new form does not show in the shape.
            if picked.is_wanted || grew || self.is_irregular {
                let bytes = &encoder.bytes[picked.bytes.clone()];
                charged =
                    charged.saturating_add(self.read_back(value.get(), bytes, encoder.order)?);
                read += 1;
            }
        }
        if !self.is_irregular && !witnesses.is_empty() {
            let values = witnesses.iter().map(|picked| (&encoder.bytes[picked.bytes.clone()], 1));
            if let Some(id) = self.read_by_shape(&values.collect::<Vec<_>>()).0.differs_at {
                self.is_irregular = self.observer.give_up_on(id);
            }
        }
        let items = std::mem::take(&mut self.forms.items);
        let (shape, memory) = if self.is_irregular {
            let (requests, charged) = self.settle_irregular(&encoder.bytes[start..], count)?;
            (ShapeUpdate::encode(self.observer.shape(), count as u32, Some(requests)), charged)
        } else {
            let update = |last: &&Picked| {
                ShapeUpdate::encode(self.observer.shape(), last.index as u32 + 1, None)
            };
            let memory =
                if read == count { charged } else { items.saturating_mul(self.heaviest_item) };
            (witnesses.last().map(update).unwrap_or_default(), memory)
        };
        Ok(Written { memory: memory.saturating_add(ShapeUpdate::memory(&shape)), shape })
    }

    /// Checks that `bytes` decode as one value that equals `value`, and tells what that is charged.
    fn read_back(&self, value: &dyn Any, bytes: &[u8], order: Order) -> Result<u64, ValueError> {
        let Self { codec, descriptor, limits, .. } = self;
        let (mut budget, mut copy) = (Budget::new(limits), None);
        with_room_for(self.largest_part, &mut || {
            let decoded =
                Decoder::exactly(bytes, &mut budget, |from| codec.decode(descriptor, from));
            decoded.map(|decoded| copy = Some(decoded))
        })
        .map_err(|error| ValueError::new(format_args!("it does not read back: {error}")))?;
        let copy = copy.expect("the value was decoded");
        let encode = |value: &dyn Any, order| {
            let mut encoder = Encoder::with_order(limits.depth, order);
            (codec.encode)(value, &mut encoder).map(|()| encoder.bytes)
        };
        // A hash map or set gives the same items in another order.
        if *encode(&*copy, order)? == *bytes
            || *encode(&*copy, Order::AllSorted)? == *encode(value, Order::AllSorted)?
        {
            return Ok(budget.spent());
        }
        Err(ValueError::new("it reads back as another value; look for a serde `skip`"))
    }

    /// Reads values as a load reads them while it checks the shape. Each is bytes and their count.
    fn read_by_shape(&mut self, batches: &[(&[u8], usize)]) -> (Findings, Result<u64, ValueError>) {
        let Self { codec, descriptor, .. } = *self;
        let (mut guide, mut budget) =
            (Guide::new(self.observer.shape().clone()), Budget::new(&self.limits));
        let mut one = |from: &mut Decoder<'_>| {
            let decode = &mut |from: &mut Guided<'_, '_>| {
                codec.decode_one_guided(descriptor, from).map(drop)
            };
            guide.read(from, Rules::default(), descriptor.name(), decode)
        };
        let result = with_room_for(self.largest_part, &mut || {
            batches.iter().try_for_each(|&(bytes, count)| {
                Decoder::exactly(bytes, &mut budget, |from| (0..count).try_for_each(|_| one(from)))
            })
        });
        if result.is_err() {
            guide.findings.differs_at.get_or_insert(Shape::ROOT);
        }
        self.heaviest_item = self.heaviest_item.max(guide.findings.heaviest_item);
        (guide.findings, result.map(|()| budget.spent()))
    }

    /// Reads a whole batch, giving up on more parts until the type reads the rest as recorded.
    /// It gives the hash of the requests within irregular parts, and what the batch is charged.
    fn settle_irregular(&mut self, bytes: &[u8], count: usize) -> Result<(u64, u64), ValueError> {
        for retry in 0.. {
            let (findings, charged) = self.read_by_shape(&[(bytes, count)]);
            let part =
                findings.differs_at.map(|id| if retry < MAX_RETRIES { id } else { Shape::ROOT });
            if !part.is_some_and(|id| self.observer.give_up_on(id)) {
                let failed =
                    |error| ValueError::new(format_args!("it does not read back: {error}"));
                return Ok((findings.requests, charged.map_err(failed)?));
            }
        }
        unreachable!("the root can be given up on only once")
    }
}
