//! One costly value, made again only when what it is for has changed.

/// Something costly, with what it was made for.
pub type Slot<K, T> = Option<(K, T)>;

/// The value in `slot` if it was made for `key`, or else a new one, which replaces it.
pub fn try_cached<K: PartialEq, T, E>(
    slot: &mut Slot<K, T>,
    key: K,
    make: impl FnOnce(&K) -> Result<T, E>,
) -> Result<&mut T, E> {
    let entry = match slot.take().filter(|(made_for, _)| *made_for == key) {
        Some(entry) => entry,
        None => {
            let value = make(&key)?;
            (key, value)
        }
    };
    Ok(&mut slot.insert(entry).1)
}

/// As [`try_cached`], for what cannot fail.
pub fn cached<K: PartialEq, T>(slot: &mut Slot<K, T>, key: K, make: impl FnOnce(&K) -> T) -> &mut T {
    let Ok(value) = try_cached(slot, key, |key| Ok::<_, std::convert::Infallible>(make(key)));
    value
}

/// A key that equals only what shares its allocation, which it keeps alive.
pub struct Same<T: ?Sized>(pub std::sync::Arc<T>);

impl<T: ?Sized> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The values for the keys that were last asked for.
pub struct Recent<K, T> {
    capacity: usize,
    entries: Vec<(K, T)>,
}

impl<K: PartialEq, T: Clone + Default> Recent<K, T> {
    pub const fn new(capacity: usize) -> Self {
        Self { capacity, entries: Vec::new() }
    }

    /// A new key starts with the default.
    pub fn get(&mut self, key: K) -> T {
        let known = self.entries.extract_if(.., |entry| entry.0 == key).next();
        let value = known.map(|entry| entry.1).unwrap_or_default();
        self.entries.insert(0, (key, value.clone()));
        self.entries.truncate(self.capacity);
        value
    }
}
