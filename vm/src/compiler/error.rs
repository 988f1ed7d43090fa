//! What is wrong with a source file, shown with the lines in question.

use std::fmt::{self, Write as _};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ruby_prism::Location;

/// How many problems are shown. The later ones mostly follow from the first.
const MOST_SHOWN: usize = 5;
/// How many bytes of a line are shown on each side of where a problem starts.
const CONTEXT: usize = 60;
/// How many characters of a message are shown, since some quote the source.
const LONGEST_MESSAGE: usize = 200;

/// Why a file was not compiled. It displays as plain text, with excerpts of the source.
#[derive(Clone, Debug)]
pub struct CompileError {
    file: Box<str>,
    excerpts: Vec<Excerpt>,
    omitted: usize,
}

impl CompileError {
    /// The line of the first problem.
    pub fn line(&self) -> usize {
        self.excerpts.first().map_or(1, |excerpt| excerpt.line)
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Excerpt { message, line, text, span }) in self.excerpts.iter().enumerate() {
            if index > 0 {
                f.write_char('\n')?;
            }
            // The title has the place, because the renderer's column is wrong on a trimmed line.
            let title = format!("{}:{line}: {message}", self.file);
            let snippet = Snippet::source(text.as_str())
                .line_start(*line)
                .annotation(AnnotationKind::Primary.span(span.clone()));
            let report = [Level::ERROR.no_name().primary_title(title).element(snippet)];
            f.write_str(&Renderer::plain().render(&report))?;
        }
        if self.omitted > 0 {
            write!(f, "\n... and {} more", self.omitted)?;
        }
        Ok(())
    }
}

impl std::error::Error for CompileError {}

/// One problem, and the part of its first line that surrounds it.
#[derive(Clone, Debug)]
struct Excerpt {
    message: String,
    line: usize,
    text: String,
    span: Range<usize>,
}

impl Excerpt {
    fn new(source: &[u8], span: Range<usize>, message: String) -> Self {
        // A problem at the very end belongs to the last line, not to the nothing after it.
        let source = source.strip_suffix(b"\n").unwrap_or(source);
        let (before, after) = source.split_at(span.start.min(source.len()));
        let is_newline = |byte: &u8| *byte == b'\n';
        let line = 1 + before.iter().filter(|byte| is_newline(byte)).count();
        let before = before.rsplit(is_newline).next().unwrap_or_default();
        let after = after.split(is_newline).next().unwrap_or_default();

        let ellipsis = |part: &[u8]| if part.len() > CONTEXT { "..." } else { "" };
        let shown_before = &before[before.len().saturating_sub(CONTEXT)..];
        let shown_after = &after[..after.len().min(CONTEXT)];
        let (marked, rest) = shown_after.split_at(span.len().min(shown_after.len()));
        let mut text = ellipsis(before).to_owned() + &printable(shown_before);
        let start = text.len();
        text += &printable(marked);
        let span = start..text.len();
        text += &printable(rest);
        text += ellipsis(after);
        Self { message, line, text, span }
    }
}

fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(['\r', '\u{feff}'], "")
}

/// The first few problems that were found, and a count of the others.
#[derive(Default)]
pub(super) struct Problems {
    shown: Vec<(Range<usize>, String)>,
    omitted: usize,
    closed: bool,
}

impl Problems {
    pub(super) fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    pub(super) fn add(&mut self, location: &Location<'_>, message: impl fmt::Display) {
        self.add_at(location.start() as usize..location.end() as usize, message);
    }

    /// Adds a problem after which any other would be noise.
    pub(super) fn add_final(&mut self, location: &Location<'_>, message: &str) {
        self.add(location, message);
        self.closed = true;
    }

    pub(super) fn add_at(&mut self, span: Range<usize>, message: impl fmt::Display) {
        if self.closed || self.shown.iter().any(|(known, _)| *known == span) {
            return;
        }
        if self.shown.len() < MOST_SHOWN {
            self.shown.push((span, message.to_string().chars().take(LONGEST_MESSAGE).collect()));
        } else {
            self.omitted += 1;
        }
    }

    pub(super) fn into_error(self, source: &[u8], file: &str) -> CompileError {
        let excerpts = self.shown.into_iter().map(|(span, text)| Excerpt::new(source, span, text));
        CompileError { file: file.into(), excerpts: excerpts.collect(), omitted: self.omitted }
    }
}
