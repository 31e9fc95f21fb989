//! A file that can be read from its start several times, with a progress bar if that takes long.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use shoal_persist::{Limits, SaveError, SaveReader};

use crate::view::Failure;

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub(crate) struct Input {
    source: Source,
    pub(crate) limits: Limits,
    pub(crate) shows_progress: bool,
}

enum Source {
    File(File, u64),
    /// A pipe cannot go back, so what it has given is kept. The limits end a reading, and so bound that.
    Stream(RefCell<(Box<dyn Read>, Vec<u8>)>),
}

impl Input {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path, limits: Limits) -> Result<Self, Failure> {
        let stream = |stream| Source::Stream(RefCell::new((stream, Vec::new())));
        let source = if path == "-" {
            stream(Box::new(io::stdin()))
        } else {
            let file = File::open(path).map_err(SaveError::Io)?;
            let metadata = file.metadata().map_err(SaveError::Io)?;
            if metadata.is_file() {
                Source::File(file, metadata.len())
            } else {
                stream(Box::new(file))
            }
        };
        Ok(Self { source, limits, shows_progress: true })
    }

    /// The bytes from the start. Only the latest reading may be in use.
    pub(crate) fn bytes(&self) -> Result<impl Read, SaveError> {
        let (len, template) = match &self.source {
            Source::File(file, len) => {
                (&*file).rewind()?;
                (Some(*len), "{wide_bar} {bytes} of {total_bytes}")
            }
            Source::Stream(_) => (None, "{spinner} {bytes}"),
        };
        let bar = ProgressBar::with_draw_target(len, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        let reading = Reading { source: &self.source, bar, is_waiting: self.shows_progress };
        Ok(BufReader::with_capacity(1 << 16, reading))
    }

    pub(crate) fn read(&self) -> Result<SaveReader<'_>, SaveError> {
        SaveReader::new(self.bytes()?, self.limits)
    }

    /// The size of the file, once it has been read to its end.
    pub(crate) fn len(&self) -> u64 {
        match &self.source {
            Source::File(_, len) => *len,
            Source::Stream(stream) => stream.borrow().1.len() as u64,
        }
    }
}

struct Reading<'a> {
    source: &'a Source,
    bar: ProgressBar,
    /// The bar is still to be shown.
    is_waiting: bool,
}

impl Read for Reading<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = match self.source {
            Source::File(file, _) => (&*file).read(buffer)?,
            Source::Stream(stream) => {
                let ((stream, seen), at) =
                    (&mut *stream.borrow_mut(), self.bar.position() as usize);
                if at == seen.len() {
                    stream.take(buffer.len() as u64).read_to_end(seen)?;
                }
                (&seen[at..]).read(buffer)?
            }
        };
        if self.is_waiting && self.bar.elapsed() > PATIENCE {
            // This draws nothing unless it is a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.is_waiting = false;
        }
        self.bar.inc(len as u64);
        Ok(len)
    }
}
