//! The name under which a system's parameter keeps its place in the state.

use std::fmt;

/// Names one parameter of one system. The same program gets the same keys on every run.
///
/// Saves hold its text, `schedule#number/system@scope#occurrence/parameter`, so that form is fixed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReaderKey {
    /// The name of the schedule or plan.
    pub schedule: String,
    /// Tells schedules of that name apart.
    pub number: u32,
    /// The name of the system or condition.
    pub system: String,
    /// The scope that the system was added in, if any.
    pub scope: Option<u64>,
    /// Tells systems of that name and scope apart.
    pub occurrence: u32,
    /// Counts the system's parameters that have asked for a key.
    pub parameter: u32,
}

/// What stands in a name for each character that parts a key, or a key from what comes before it.
const ESCAPES: [(&str, &str); 4] = [("%", "%25"), ("#", "%23"), ("@", "%40"), ("|", "%7C")];

impl ReaderKey {
    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let unescape = |name: &str| {
            ESCAPES.iter().rev().fold(name.to_owned(), |name, (raw, code)| name.replace(code, raw))
        };
        let (schedule, rest) = text.split_once('#')?;
        let (number, rest) = rest.split_once('/')?;
        let (system, rest) = rest.split_once('#')?;
        let (occurrence, parameter) = rest.split_once('/')?;
        let (system, scope) = match system.split_once('@') {
            Some((system, scope)) => (system, Some(scope.parse().ok()?)),
            None => (system, None),
        };
        Some(Self {
            schedule: unescape(schedule),
            number: number.parse().ok()?,
            system: unescape(system),
            scope,
            occurrence: occurrence.parse().ok()?,
            parameter: parameter.parse().ok()?,
        })
    }
}

impl fmt::Display for ReaderKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escape = |name: &str| {
            ESCAPES.iter().fold(name.to_owned(), |name, (raw, code)| name.replace(raw, code))
        };
        write!(f, "{}#{}/{}", escape(&self.schedule), self.number, escape(&self.system))?;
        if let Some(scope) = self.scope {
            write!(f, "@{scope}")?;
        }
        write!(f, "#{}/{}", self.occurrence, self.parameter)
    }
}

impl From<ReaderKey> for String {
    fn from(key: ReaderKey) -> Self {
        key.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_hold_separators_read_back() {
        let text = "a%23b/c#2/d%40e%7C%2523/f@7#1/3";
        let key = ReaderKey::parse(text).unwrap();
        assert_eq!((&*key.schedule, &*key.system, key.scope), ("a#b/c", "d@e|%23/f", Some(7)));
        assert_eq!(key.to_string(), text);
        assert_eq!(ReaderKey::parse("tick#0/reap"), None);
    }
}
