//! Recordings: reading one, and comparing it with another or with the running code.

mod format;
mod playback;
mod recorder;

use std::fmt;
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

pub use playback::Playback;
pub(crate) use recorder::Recorder;
use serde::de::DeserializeOwned;
use shoal_app::App;

use self::format::{FRAME_OVERHEAD, MAX_FILE_BYTES, MAX_STEP_BYTES, Start, Step, damaged, kind};
use crate::changes::same_events;
use crate::desync::{Cause, Runs};
use crate::explain::explain;
use crate::{Desync, RollbackError, StepChanges};

/// How much a recording says about each step, besides its inputs and edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// A fingerprint, which tells in which step two runs part. It suits a shipped game.
    Fingerprints,
    /// Also every changed value, with the system that wrote it. Systems then run one at a time, and
    /// each change takes the bytes of its old and new value as JSON.
    Changes,
}

/// A game as [`History::record`](crate::History::record) wrote it: a starting save, and each step's
/// inputs, edits and fingerprint. It is held in memory, which clones share.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_reg::*, shoal_rollback::*, std::fs::File};
/// # #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)] #[resource(save)] struct Score(u32);
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("match.recording");
/// fn game(points: u32) -> App {
///     let mut app = App::new();
///     app.insert_resource(Score(0));
///     app.add_systems(FixedUpdate, move |hit: Res<Inputs<bool>>, mut score: ResMut<Score>| {
///         score.0 += points * u32::from(hit[0]);
///     });
///     app
/// }
///
/// let mut app = game(10);
/// let mut history = History::new(&mut app, 0)?; // it keeps no step, so each is confirmed at once
/// history.record(&mut app, File::create(&path)?, Detail::Changes)?;
/// [false, true, true].into_iter().try_for_each(|hit| history.advance(&mut app, [hit]))?;
/// history.close(&mut app)?;
///
/// let recording = Recording::read(File::open(&path)?)?;
/// assert_eq!(recording.verify::<bool>(&mut game(10))?, None);
/// let desync = recording.verify::<bool>(&mut game(25))?.unwrap();
/// assert_eq!((desync.steps(), desync.values()), (2..=2, Some([Some("10"), Some("25")])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Recording(Arc<Checked>);

/// A file that has been checked whole, and where its parts lie.
struct Checked {
    bytes: Vec<u8>,
    start: Start,
    save: Range<usize>,
    steps: Vec<Range<usize>>,
    is_complete: bool,
}

impl Recording {
    /// Reads `input` to its end, and checks all of it. A recording that was cut short, as by a crash,
    /// gives its whole steps.
    ///
    /// # Errors
    /// If it is no recording, is damaged, has a newer format, or is larger than 2 GiB.
    pub fn read(mut input: impl Read) -> Result<Self, RollbackError> {
        let mut bytes = Vec::new();
        input.by_ref().take(format::HEADER_LEN as u64).read_to_end(&mut bytes)?;
        format::check_header(&bytes)?;
        input.take(MAX_FILE_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(RollbackError::TooLarge);
        }
        Checked::new(bytes).map(|checked| Self(Arc::new(checked)))
    }

    /// From the step of the starting save to the last one recorded.
    pub fn steps(&self) -> RangeInclusive<u64> {
        self.0.start.step..=self.0.start.step + self.0.steps.len() as u64
    }

    /// Whether it was ended properly, and not cut short.
    pub fn is_complete(&self) -> bool {
        self.0.is_complete
    }

    /// The starting save, as `World::load` reads it.
    pub fn starting_save(&self) -> &[u8] {
        &self.0.bytes[self.0.save.clone()]
    }

    /// The fingerprint of the state after `step`, if that is [recorded](Self::steps).
    pub fn fingerprint(&self, step: u64) -> Option<u64> {
        let start = (step == self.0.start.step).then_some(self.0.start.fingerprint);
        start.or_else(|| Some(self.step(step)?.fingerprint))
    }

    /// What `step` changed, if it was recorded with [`Detail::Changes`].
    pub fn changes(&self, step: u64) -> Option<StepChanges> {
        self.step(step)?.changes.map(StepChanges)
    }

    /// Loads the starting save into `app`, whose players' inputs are `T`s, to play on from there.
    ///
    /// The app is built and started first. As for any load, it must know the saved types by then.
    ///
    /// # Errors
    /// If the inputs are not `T`s, an edit is not defined, or the save does not load.
    pub fn play<T>(&self, app: &mut App) -> Result<Playback<T>, RollbackError>
    where
        T: DeserializeOwned + Send + Sync + 'static,
    {
        Playback::start(self.clone(), app)
    }

    /// Plays all of it in `app`, and reports the first step that ends otherwise than recorded. The
    /// app is left at that step, or at the last.
    ///
    /// # Errors
    /// As for [`play`](Self::play), or if a system or an edit fails.
    pub fn verify<T>(&self, app: &mut App) -> Result<Option<Desync>, RollbackError>
    where
        T: DeserializeOwned + Send + Sync + 'static,
    {
        self.play::<T>(app)?.verify(app)
    }

    /// Reports where two recordings of one game, such as two peers', first differ within the steps
    /// that both have. It needs none of the game's code.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::*, shoal_reg::*, shoal_rollback::*, std::fs::File};
    /// # #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)] #[resource(save)] struct Fuel(u32);
    /// # let record = |rate: u32| -> Result<Recording, Box<dyn std::error::Error>> {
    /// #     let (mut app, file) = (App::new(), tempfile::NamedTempFile::new()?);
    /// #     let burn = move |mut fuel: ResMut<Fuel>| fuel.0 -= rate;
    /// #     app.insert_resource(Fuel(9)).add_systems(FixedUpdate, burn.named("burn"));
    /// #     let mut history = History::<()>::new(&mut app, 0)?;
    /// #     history.record(&mut app, file.reopen()?, Detail::Changes)?;
    /// #     history.advance(&mut app, [])?;
    /// #     Ok(Recording::read(file)?)
    /// # };
    /// # let (ours, theirs) = (record(1)?, record(2)?);
    /// assert_eq!(
    ///     ours.compare(&theirs)?.unwrap().to_string(),
    ///     "desync at step 1: after system `burn`, the resource `fuel` is 8 in the first recording, \
    ///      but 7 in the second",
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If they have no step in common.
    pub fn compare(&self, other: &Self) -> Result<Option<Desync>, RollbackError> {
        let (ours, theirs) = (self.steps(), other.steps());
        let (first, last) = (*ours.start().max(theirs.start()), *ours.end().min(theirs.end()));
        if first > last {
            return Err(RollbackError::NoCommonStep);
        }
        let report = |step, cause| Ok(Some(Desync::at(step, Runs::Recordings, cause)));
        if self.fingerprint(first) != other.fingerprint(first) {
            return report(first, Cause::Start);
        }
        // Fingerprints do not cover events, so other inputs or events can show only in a later step.
        let (mut other_inputs, mut other_events) = (None, None);
        for number in (first..=last).skip(1) {
            let [a, b] = [self, other].map(|it| it.step(number).expect("both have the step"));
            if (&a.inputs, &a.edits) != (&b.inputs, &b.edits) {
                other_inputs.get_or_insert((number, Cause::Inputs));
            }
            let changes = a.changes.map(StepChanges).zip(b.changes.map(StepChanges));
            let cause =
                || (number, changes.as_ref().map_or(Cause::Unknown, |(a, b)| explain(a, b)));
            if a.fingerprint != b.fingerprint {
                let (step, cause) = other_inputs.or(other_events).unwrap_or_else(cause);
                return report(step, cause);
            }
            let agree = changes.as_ref().is_none_or(|(a, b)| same_events(a.events(), b.events()));
            other_events = (!agree).then(|| other_events.unwrap_or_else(cause));
        }
        Ok(None)
    }

    fn step(&self, step: u64) -> Option<Step> {
        let index = usize::try_from(step.checked_sub(self.0.start.step)?.checked_sub(1)?).ok()?;
        decode_step(&self.0.bytes[self.0.steps.get(index)?.clone()])
    }
}

impl Checked {
    fn new(bytes: Vec<u8>) -> Result<Self, RollbackError> {
        let mut at = format::HEADER_LEN;
        let mut next_frame = |index| {
            let frame = format::read_frame(index, &bytes[at..])?;
            Ok(frame.map(|(kind, payload)| {
                at += FRAME_OVERHEAD + payload.len();
                (kind, at - 8 - payload.len()..at - 8)
            }))
        };
        let first = next_frame(0).map_err(|()| damaged("its starting save fails its checksum"))?;
        let (start, save) = match first.ok_or_else(format::cut_short)? {
            (kind::START, payload) => postcard::take_from_bytes::<Start>(&bytes[payload.clone()])
                .map(|(start, save)| (start, payload.end - save.len()..payload.end))
                .map_err(|_| damaged("its start is malformed"))?,
            _ => return Err(damaged("it does not begin with a save")),
        };

        let mut steps = Vec::new();
        let is_complete = loop {
            let index = steps.len() as u64 + 1;
            let number =
                start.step.checked_add(index).ok_or_else(|| damaged("it has too many steps"))?;
            match next_frame(index)
                .map_err(|()| damaged(format!("step {number} fails its checksum")))?
            {
                None => break false,
                Some((kind::END, payload)) if payload.is_empty() => break true,
                Some((kind::STEP, payload)) if decode_step(&bytes[payload.clone()]).is_some() => {
                    steps.push(payload);
                }
                Some(_) => return Err(damaged(format!("step {number} is malformed"))),
            }
        };
        if is_complete && at != bytes.len() {
            return Err(damaged("other data follows its end"));
        }
        Ok(Self { bytes, start, save, steps, is_complete })
    }
}

fn decode_step(payload: &[u8]) -> Option<Step> {
    let decoded = (payload.len() <= MAX_STEP_BYTES).then(|| postcard::take_from_bytes(payload))?;
    decoded.ok().and_then(|(step, rest)| rest.is_empty().then_some(step))
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut recording = f.debug_struct("Recording");
        recording.field("steps", &self.steps()).field("is_complete", &self.is_complete());
        recording.finish_non_exhaustive()
    }
}
