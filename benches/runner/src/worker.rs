//! The runner's end of the conversation with one library's program.

use std::env::consts::EXE_SUFFIX;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A running program. It sleeps between requests, so only one library works at a time.
pub struct Worker {
    pub library: String,
    /// The row id and the name of each route, in the program's numbering.
    routes: Vec<(String, String)>,
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(folder: &Path, library: &str) -> Result<Self> {
        let program = folder.join(format!("bench-{library}{EXE_SUFFIX}"));
        let mut child = Command::new(&program)
            // Otherwise glibc hands freed columns back to the system, and a library with no pool
            // of its own is timed on page faults, at up to ten times its true cost.
            .env("MALLOC_TRIM_THRESHOLD_", (1u32 << 30).to_string())
            .env("MALLOC_MMAP_THRESHOLD_", (32u32 << 20).to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let requests = child.stdin.take().expect("stdin is piped");
        let answers = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut worker =
            Self { library: library.to_owned(), routes: Vec::new(), child, requests, answers };
        let list = worker.exchange("list")?;
        let routes = list.split('\t').filter_map(|route| route.split_once('='));
        worker.routes = routes.map(|(row, name)| (row.to_owned(), name.to_owned())).collect();
        Ok(worker)
    }

    /// The number and name of each route that this library offers for the row with this id.
    pub fn routes(&self, row: &str) -> impl Iterator<Item = (usize, &str)> {
        let numbered = self.routes.iter().enumerate();
        numbered.filter(move |(_, (id, _))| id == row).map(|(number, (_, name))| (number, &**name))
    }

    /// Sends a request whose answer is a number.
    pub fn ask(&mut self, request: &str) -> Result<u64> {
        let answer = self.exchange(request)?;
        answer.parse().with_context(|| format!("{} answered `{answer}`", self.library))
    }

    fn exchange(&mut self, request: &str) -> Result<String> {
        let mut answer = String::new();
        let read = (self.requests.write_all(format!("{request}\n").as_bytes()))
            .and_then(|()| self.answers.read_line(&mut answer));
        ensure!(matches!(read, Ok(1..)), "{} stopped during `{request}`", self.library);
        Ok(answer.trim_end().to_owned())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either call fails only if the program has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
