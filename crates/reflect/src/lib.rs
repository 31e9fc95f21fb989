#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod catalog;
mod component;
mod error;
mod event;
mod example;
mod field;
mod form;
mod ignored;
mod info;
mod link;
mod resolve;
mod resource;
mod run_time;
mod types;

pub use component::ComponentType;
pub use error::{ReflectError, ReflectErrorKind};
pub use event::EventType;
pub use field::Field;
pub use info::TypeInfo;
pub use link::{LinkField, LinkType};
pub use resource::ResourceType;
pub use run_time::{Definition, FieldType, Number, NumberField, NumberRow};
pub use shoal_persist::shape;
pub use shoal_value::{Path, Step, Value, ValueError, nearest};
pub use types::Types;
