//! Reading one level: following the files that it names, within the limits.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::content::Content;
use crate::document::{Document, Role, Word};
use crate::error::{Fault, Origin};
use crate::files::{Files, join};
use crate::grammar::Grammar;
use crate::limits::{MAX_FILE_DEPTH, Size};
use crate::parse::Source;
use crate::{Format, TextError, TextErrorKind, TextLimits, check, expand};

pub(crate) struct Reading<'a> {
    files: &'a Files,
    limits: &'a TextLimits,
    grammar: &'a Grammar<'a>,
    /// Each path that was asked for, whether or not it could be read. A watcher needs them all.
    wanted: &'a mut Vec<PathBuf>,
    bytes_left: u64,
    /// Each file that was opened, by its number.
    sources: Vec<(PathBuf, Source)>,
    /// The numbers of the files that are being read, each of which names the next.
    chain: Vec<usize>,
    /// The files that have been read, by each path that led to them. A prefab has its position.
    done: HashMap<(PathBuf, Role), usize>,
    /// Each comes after those that it names, with its size once those have expanded.
    prefabs: Vec<(Document, Size)>,
    levels: Vec<Document>,
    /// The entities of the levels, and the values of all files, once prefabs have expanded.
    total: Size,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(
        files: &'a Files,
        limits: &'a TextLimits,
        grammar: &'a Grammar<'a>,
        wanted: &'a mut Vec<PathBuf>,
    ) -> Self {
        Self {
            files,
            limits,
            grammar,
            wanted,
            bytes_left: limits.bytes,
            sources: Vec::new(),
            chain: Vec::new(),
            done: HashMap::new(),
            prefabs: Vec::new(),
            levels: Vec::new(),
            total: Size::default(),
        }
    }

    pub(crate) fn run(mut self, path: &Path, role: Role) -> Result<Content, TextError> {
        self.visit(join(Path::new(""), path)?, role)?;
        self.finish(role).map_err(|fault| self.locate(fault))
    }

    fn finish(&mut self, role: Role) -> Result<Content, Fault> {
        let (types, mut prefabs) = (self.grammar.types, Vec::new());
        for (document, _) in self.prefabs.drain(..) {
            prefabs.push(expand::expand(vec![document], Role::Prefab, &prefabs, types)?);
        }
        let content = match role {
            Role::Level => expand::expand(std::mem::take(&mut self.levels), role, &prefabs, types)?,
            Role::Prefab => prefabs.pop().expect("the prefab comes after those that it names"),
        };
        check::check(&content, types).map(|()| content)
    }

    fn locate(&self, fault: Fault) -> TextError {
        let (path, source) = &self.sources[fault.origin.file as usize];
        source.locate(self.grammar, self.limits, fault).in_file(self.files.shown(path))
    }

    /// Reads the file at `path` and all that it names, unless that has been done.
    fn visit(&mut self, path: PathBuf, role: Role) -> Result<usize, TextError> {
        let key = (path, role);
        if let Some(&position) = self.done.get(&key) {
            return Ok(position);
        }
        self.wanted.push(key.0.clone());
        let real = (self.files.identify(&key.0)?, role);
        let position = match self.done.get(&real) {
            Some(&position) => position,
            None => self.read(real.0.clone(), role)?,
        };
        self.done.extend([(key, position), (real, position)]);
        Ok(position)
    }

    fn read(&mut self, path: PathBuf, role: Role) -> Result<usize, TextError> {
        self.wanted.push(path.clone());
        let mut document = self.open(&path, role)?;
        let (folder, mut size) = (path.parent().unwrap_or(Path::new("")), document.size);
        self.chain.push(self.sources.len() - 1);
        for file in &document.includes {
            self.follow(folder, file, Role::Level)?;
        }
        for entity in &mut document.entities {
            let Some(placement) = entity.placement.as_deref_mut() else { continue };
            let Some(file) = &placement.prefab else { continue };
            placement.template = self.follow(folder, file, Role::Prefab)?;
            let placed = self.prefabs[placement.template].1;
            // Each label within the prefab is copied, behind the placement's own.
            let prefixes = entity
                .label
                .as_ref()
                .map_or(0, |it| placed.entities * (1 + Size::of_text(&it.text)));
            size.entities += placed.entities - 1;
            size.values += placed.values + prefixes;
            self.with(size, role)
                .check(self.limits)
                .map_err(|it| self.blame(file.origin, TextErrorKind::Limit, &it))?;
        }
        self.chain.pop();

        let over_limit = |message| {
            TextError::new(TextErrorKind::Limit, message).in_file(self.files.shown(&path))
        };
        let total = self.with(size, role);
        total.check(self.limits).map_err(over_limit)?;
        match role {
            Role::Level => {
                self.total = total;
                self.levels.push(document);
            }
            Role::Prefab => {
                self.total.values = total.values;
                self.prefabs.push((document, size));
            }
        }
        Ok(self.prefabs.len().saturating_sub(1))
    }

    /// What the limits are held against, with one more file. A prefab's entities count where it is placed.
    fn with(&self, file: Size, role: Role) -> Size {
        let earlier = if role == Role::Level { self.total.entities } else { 0 };
        Size { entities: earlier + file.entities, values: self.total.values + file.values }
    }

    fn open(&mut self, path: &Path, role: Role) -> Result<Document, TextError> {
        let chain = || self.chain.iter().map(|&file| &self.sources[file].0);
        if chain().any(|open| open == path) {
            let names: Vec<_> =
                chain().map(|it| &**it).chain([path]).map(|it| it.display().to_string()).collect();
            return Err(TextError::new(
                TextErrorKind::Cycle,
                format_args!("the files form a cycle: {}", names.join(" -> ")),
            ));
        } else if self.chain.len() == MAX_FILE_DEPTH {
            return Err(TextError::new(
                TextErrorKind::Limit,
                format_args!("files name one another more than {MAX_FILE_DEPTH} deep"),
            ));
        } else if self.sources.len() >= self.limits.files as usize {
            let message = format!(
                "the level has more than {} files; raise `TextLimits::files` to allow it",
                self.limits.files
            );
            return Err(TextError::new(TextErrorKind::Limit, message));
        }
        let Some(format) = Format::of(path) else {
            return Err(TextError::new(
                TextErrorKind::File,
                format_args!("expected `{}` to end in `.ron` or `.json`", path.display()),
            ));
        };
        let text = self.files.read(path, &mut self.bytes_left)?;
        let source = Source { file: self.sources.len() as u32, role, format, text };
        let document = source.parse(self.grammar, self.limits);
        self.sources.push((path.to_owned(), source));
        document.map_err(|error| error.in_file(self.files.shown(path)))
    }

    /// Visits a file that one in `folder` names. A fault with no place of its own gets the name's.
    fn follow(&mut self, folder: &Path, file: &Word, role: Role) -> Result<usize, TextError> {
        // A level that was written on Windows must load elsewhere too.
        let name = file.text.replace('\\', "/");
        let visited = join(folder, Path::new(&name)).and_then(|path| self.visit(path, role));
        visited.map_err(|error| match error.file() {
            Some(_) => error,
            None => self.blame(file.origin, error.kind(), error.message()),
        })
    }

    fn blame(&self, origin: Origin, kind: TextErrorKind, message: &str) -> TextError {
        self.locate(origin.fault(kind, message))
    }
}
