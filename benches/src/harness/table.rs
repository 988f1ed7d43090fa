//! Text in aligned columns.

use std::fmt;

/// Rows of names, aligned left, and then figures, aligned right.
pub struct Table {
    name_columns: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// An empty table whose first `name_columns` columns hold names.
    pub fn new(name_columns: usize) -> Self {
        Self { name_columns, rows: Vec::new() }
    }

    /// Adds a row. A missing figure is shown as a dash.
    pub fn row<const N: usize>(
        &mut self,
        labels: [&str; N],
        figures: impl IntoIterator<Item = Option<String>>,
    ) {
        let figures = figures.into_iter().map(|figure| figure.unwrap_or_else(|| "-".into()));
        self.rows.push(labels.into_iter().map(String::from).chain(figures).collect());
    }

    fn width(&self, column: usize) -> usize {
        let cells = self.rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            for (column, cell) in row.iter().enumerate() {
                let (gap, width) = (if column == 0 { "" } else { "  " }, self.width(column));
                if column < self.name_columns {
                    write!(f, "{gap}{cell:<width$}")?;
                } else {
                    write!(f, "{gap}{cell:>width$}")?;
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
