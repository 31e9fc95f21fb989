//! The main loop of a library's program, which answers the runner one line at a time.
//!
//! | Request | Answer |
//! |---|---|
//! | `list` | `row=route` for every route, separated by tabs; requests number them from 0 |
//! | `open ROUTE` | `0`, once the route is set up |
//! | `time ROUTE STEPS` | the nanoseconds that the steps took |
//! | `finish ROUTE STEPS` | the checksum, given the most steps that any library took |
//! | `weigh ROUTE` | the bytes that a memory row's world holds |

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::route::{Case, Route, Work};
use crate::rows::Stepping;

/// Answers requests on standard input until it closes.
pub fn serve(routes: impl IntoIterator<Item = Route>) {
    let routes: Vec<Route> = routes.into_iter().collect();
    let mut runs = HashMap::new();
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

fn answer(request: &str, routes: &[Route], runs: &mut HashMap<usize, Run>) -> Option<u64> {
    let mut words = request.split(' ');
    let (verb, index) = (words.next()?, words.next()?.parse::<usize>().ok()?);
    let steps = words.next().and_then(|word| word.parse().ok());
    let route = routes.get(index)?;
    match (verb, &route.work) {
        ("open", Work::Timed(open)) => {
            runs.insert(index, Run { case: open(), stepping: route.row.stepping, steps: 0 });
            Some(0)
        }
        ("time", _) => Some(runs.get_mut(&index)?.time(steps?).as_nanos() as u64),
        ("finish", _) => Some(runs.remove(&index)?.finish(steps?)),
        ("weigh", Work::Weighed(weigh)) => Some(weigh()),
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
