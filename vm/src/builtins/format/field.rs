//! The flags, width and precision of a directive, and padding to suit them.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Field {
    pub(super) width: Option<usize>,
    pub(super) precision: Option<usize>,
    pub(super) left: bool,
    pub(super) zeros: bool,
    pub(super) plus: bool,
    pub(super) space: bool,
    pub(super) alternate: bool,
}

impl Field {
    pub(super) fn sign(&self, is_negative: bool) -> &'static str {
        match self {
            _ if is_negative => "-",
            Self { plus: true, .. } => "+",
            Self { space: true, .. } => " ",
            _ => "",
        }
    }

    /// The width and the precision count characters.
    pub(super) fn write_text(&self, output: &mut Vec<u8>, text: &[u8]) {
        if self.width.is_none() && self.precision.is_none() {
            return output.extend_from_slice(text);
        }
        let sizes = text.utf8_chunks().flat_map(|chunk| {
            chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1))
        });
        let (count, len) = sizes
            .take(self.precision.unwrap_or(usize::MAX))
            .fold((0, 0), |(count, len), size| (count + 1, len + size));
        self.pad(output, count, |output| output.extend_from_slice(&text[..len]));
    }

    /// Puts `fill` between the prefixes and the digits, to make `least` digits or to fill the width.
    pub(super) fn write_number(
        &self,
        output: &mut Vec<u8>,
        prefixes: &[&str],
        fill: u8,
        least: usize,
        digits: &str,
    ) {
        let prefix_len = prefixes.iter().map(|prefix| prefix.len()).sum();
        let room = if self.zeros && !self.left {
            self.width.unwrap_or(0).saturating_sub(prefix_len)
        } else {
            0
        };
        let len = digits.len().max(least).max(room);
        self.pad(output, prefix_len + len, |output| {
            prefixes.iter().for_each(|prefix| output.extend_from_slice(prefix.as_bytes()));
            output.resize(output.len() + len - digits.len(), fill);
            output.extend_from_slice(digits.as_bytes());
        });
    }

    fn pad(&self, output: &mut Vec<u8>, len: usize, write: impl FnOnce(&mut Vec<u8>)) {
        let spaces = self.width.unwrap_or(0).saturating_sub(len);
        let (before, after) = if self.left { (0, spaces) } else { (spaces, 0) };
        output.resize(output.len() + before, b' ');
        write(output);
        output.resize(output.len() + after, b' ');
    }
}
