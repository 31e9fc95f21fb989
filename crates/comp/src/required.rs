//! Components that come with another, as `#[require(..)]` lists them.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use shoal_ids::ComponentId;

use crate::{Component, ComponentKey, Describe, Registry};

/// A required type, and the way to make its value.
#[derive(Clone)]
pub struct Required {
    key: ComponentKey,
    write: Arc<dyn Fn(*mut u8) + Send + Sync>,
}

impl Required {
    /// The required type.
    pub fn key(&self) -> ComponentKey {
        self.key
    }

    /// Makes a value. This calls users' code, and writes nothing if that panics.
    ///
    /// # Safety
    /// `to` is aligned room for one value of the required type.
    pub unsafe fn write(&self, to: *mut u8) {
        (self.write)(to);
    }
}

impl fmt::Debug for Required {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Required").finish_non_exhaustive()
    }
}

impl<T: Send + Sync + 'static> Describe<T> {
    /// Has an `R` from `make` added with each `T`, unless the entity has one or is given one.
    #[doc(hidden)]
    pub fn requires<R: Component>(mut self, make: fn() -> R) -> Self {
        // SAFETY: `Required::write` demands room for an `R`.
        let write = Arc::new(move |to: *mut u8| unsafe { to.cast::<R>().write(make()) });
        self.descriptor
            .extras_mut()
            .required
            .push(Required { key: ComponentKey::of::<R>(), write });
        self
    }
}

impl Registry {
    /// All that `components` require, at any depth, apart from themselves. Where two give a value
    /// for one type, the nearer wins, and then the earlier.
    ///
    /// # Panics
    /// If the requirements form a cycle.
    #[track_caller]
    pub(crate) fn required_by(
        &mut self,
        components: &[ComponentId],
    ) -> Vec<(ComponentId, Required)> {
        let (mut all, mut found, mut next) = (components.to_vec(), Vec::new(), 0);
        while let Some(&component) = all.get(next) {
            next += 1;
            for required in self.descriptor(component).extras().required.clone() {
                let id = self.register_key(required.key);
                if !all.contains(&id) {
                    all.push(id);
                    found.push((id, required));
                }
            }
        }
        let mut checked = Vec::new();
        for &component in components {
            if let Err(cycle) = self.find_cycle(component, &mut Vec::new(), &mut checked) {
                panic!("components require each other in a cycle: {cycle}; remove one `require`");
            }
        }
        found
    }

    fn find_cycle(
        &self,
        component: ComponentId,
        path: &mut Vec<ComponentId>,
        checked: &mut Vec<ComponentId>,
    ) -> Result<(), String> {
        if let Some(start) = path.iter().position(|&earlier| earlier == component) {
            let cycle = path[start..].iter().chain([&component]);
            let names = cycle.map(|&id| alloc::format!("`{}`", self.descriptor(id).short_name()));
            return Err(names.collect::<Vec<_>>().join(" -> "));
        }
        let required = &self.descriptor(component).extras().required;
        if !required.is_empty() && !checked.contains(&component) {
            path.push(component);
            let mut ids = required.iter().filter_map(|next| self.id_of_type(next.key.type_id()));
            ids.try_for_each(|next| self.find_cycle(next, path, checked))?;
            checked.extend(path.pop());
        }
        Ok(())
    }
}
