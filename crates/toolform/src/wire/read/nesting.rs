//! Finds where a JSON container ends, a byte at a time, without parsing it.

/// How deep in brackets and quotes some text has got.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nesting {
    depth: usize,
    quoting: Quoting,
    has_opened: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Quoting {
    #[default]
    Outside,
    Inside,
    Escaping,
}

impl Nesting {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for byte in bytes {
            match (self.quoting, byte) {
                (Quoting::Outside, b'{' | b'[') => {
                    self.depth += 1;
                    self.has_opened = true;
                }
                (Quoting::Outside, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (Quoting::Outside, b'"') | (Quoting::Escaping, _) => self.quoting = Quoting::Inside,
                (Quoting::Inside, b'\\') => self.quoting = Quoting::Escaping,
                (Quoting::Inside, b'"') => self.quoting = Quoting::Outside,
                _ => {}
            }
        }
    }

    /// Whether a container was opened, and everything that was opened is closed.
    pub(super) fn is_balanced(&self) -> bool {
        self.has_opened && self.depth == 0 && self.quoting == Quoting::Outside
    }
}
