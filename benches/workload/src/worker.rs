//! The main loop of a library's program, which answers the runner one line at a time.
//!
//! | Request | Answer |
//! |---|---|
//! | `list` | `row=route` for every route, separated by tabs; requests number them from 0 |
//! | `open ROUTE COUNT` | the number of a new case, set up at that size |
//! | `time CASE STEPS` | the nanoseconds that the steps took |
//! | `finish CASE STEPS` | the checksum, given the most steps that any library took |
//! | `weigh ROUTE` | the bytes or allocations of a memory row |

use std::time::{Duration, Instant};

use crate::route::{Case, Route, Work};
use crate::rows::Stepping;

/// Answers requests on standard input until it closes.
pub fn serve(routes: impl IntoIterator<Item = Route>) {
    let routes: Vec<Route> = routes.into_iter().collect();
    let mut runs = Vec::new();
    for request in std::io::stdin().lines().map_while(Result::ok) {
        if request == "list" {
            let names = routes.iter().map(|route| format!("{}={}", route.row.id, route.name));
            println!("{}", names.collect::<Vec<_>>().join("\t"));
        } else if let Some(number) = answer(&request, &routes, &mut runs) {
            println!("{number}");
        } else {
            println!("cannot answer `{request}`");
        }
    }
}

fn answer(request: &str, routes: &[Route], runs: &mut Vec<Option<Run>>) -> Option<u64> {
    let mut words = request.split(' ');
    let (verb, index) = (words.next()?, words.next()?.parse::<usize>().ok()?);
    let number = words.next().and_then(|word| word.parse().ok());
    match (verb, routes.get(index).map(|route| &route.work)) {
        ("open", Some(Work::Timed(open))) => {
            let (case, stepping) = (open(number? as usize), routes[index].row.stepping);
            runs.push(Some(Run { case, stepping, steps: 0 }));
            Some(runs.len() as u64 - 1)
        }
        ("time", _) => Some(runs.get_mut(index)?.as_mut()?.time(number?).as_nanos() as u64),
        ("finish", _) => Some(runs.get_mut(index)?.take()?.finish(number?)),
        ("weigh", Some(Work::Weighed(weigh))) => Some(weigh()),
        _ => None,
    }
}

struct Run {
    case: Box<dyn Case>,
    stepping: Stepping,
    steps: u64,
}

impl Run {
    fn time(&mut self, steps: u64) -> Duration {
        self.steps += steps;
        if self.stepping != Stepping::Reset {
            return self.time_together(steps);
        }
        let time_one = |_| {
            self.case.reset();
            self.time_together(1)
        };
        (0..steps).map(time_one).sum()
    }

    fn time_together(&mut self, steps: u64) -> Duration {
        let start = Instant::now();
        for _ in 0..steps {
            self.case.step();
        }
        start.elapsed()
    }

    fn finish(mut self, most_steps: u64) -> u64 {
        if self.stepping == Stepping::Cumulative {
            self.time(most_steps.saturating_sub(self.steps));
        }
        self.case.checksum()
    }
}
