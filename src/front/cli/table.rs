//! Fitting a table to a width.
//!
//! The last column can always be cut, unless it is aligned right. If the others leave it too little
//! room, it goes on a line of its own.

use unicode_width::UnicodeWidthStr;

use super::width::fit;
use crate::util::text;

const GAP: &str = "  ";
pub const INDENT: &str = "    ";
/// A column is cut no shorter than this, for each share that it has.
const NARROWEST: usize = 7;
/// An optional column goes before another is cut shorter than this, for each share.
const COMFORTABLE: usize = 14;

/// A column's heading, and how the column gives way when the table is too wide.
#[derive(Clone, Copy)]
pub struct Column {
    heading: &'static str,
    aligns_right: bool,
    is_optional: bool,
    can_be_cut: bool,
}

impl Column {
    pub fn left(heading: &'static str) -> Self {
        Self {
            heading,
            aligns_right: false,
            is_optional: false,
            can_be_cut: false,
        }
    }

    pub fn right(heading: &'static str) -> Self {
        Self {
            aligns_right: true,
            ..Self::left(heading)
        }
    }

    /// Lets the column be left out. The rightmost optional column goes first.
    pub fn optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    /// Lets the column's cells be cut short.
    pub fn cuttable(mut self) -> Self {
        self.can_be_cut = true;
        self
    }
}

/// A column with its cells.
struct Filled {
    column: Column,
    /// The heading, then a cell for each row.
    cells: Vec<String>,
    width: usize,
    /// The column's part of the room among those that can be cut. Zero if it cannot be.
    shares: usize,
}

impl Filled {
    fn new(column: Column, is_last: bool) -> Self {
        Self {
            column,
            cells: vec![column.heading.to_owned()],
            width: column.heading.width(),
            shares: if is_last && !column.aligns_right {
                3
            } else {
                usize::from(column.can_be_cut)
            },
        }
    }

    fn push(&mut self, cell: &str) {
        let indent = if cell.starts_with(GAP) { GAP } else { "" };
        let cell = format!("{indent}{}", text::line(cell, 400));
        self.width = self.width.max(cell.width());
        self.cells.push(cell);
    }

    fn width_if_cut(&self, per_share: usize) -> usize {
        match self.shares {
            0 => self.width,
            shares => self.width.min(shares * per_share),
        }
    }

    fn cell(&self, row: usize) -> String {
        let cell = fit(&self.cells[row], self.width);
        let padding = " ".repeat(self.width.saturating_sub(cell.width()));
        if self.column.aligns_right {
            padding + &cell
        } else {
            cell + &padding
        }
    }
}

/// The text of each row, the headings first.
pub fn lay_out(
    columns: &[Column],
    rows: impl Iterator<Item = Vec<String>>,
    width: usize,
) -> Vec<String> {
    let start = |(at, column): (usize, &Column)| Filled::new(*column, at + 1 == columns.len());
    let mut columns: Vec<_> = columns.iter().enumerate().map(start).collect();
    let mut height = 1;
    for row in rows {
        columns
            .iter_mut()
            .zip(row)
            .for_each(|(column, cell)| column.push(&cell));
        height += 1;
    }
    while needed(&columns, COMFORTABLE) > width
        && let Some(optional) = columns.iter().rposition(|filled| filled.column.is_optional)
    {
        columns.remove(optional);
    }
    let is_crowded = needed(&columns, NARROWEST) > width;
    let below = columns.pop_if(|last| is_crowded && last.shares > 0);
    cut(&mut columns, width);

    let row = |row: usize| {
        let cells: Vec<_> = columns.iter().map(|column| column.cell(row)).collect();
        let mut text = cells.join(GAP).trim_end().to_owned();
        if let Some(below) = below.as_ref().filter(|below| !below.cells[row].is_empty()) {
            text += &format!("\n{INDENT}{}", fit(&below.cells[row], width - INDENT.len()));
        }
        text
    };
    (0..height).map(row).collect()
}

fn needed(columns: &[Filled], per_share: usize) -> usize {
    let cells: usize = columns
        .iter()
        .map(|column| column.width_if_cut(per_share))
        .sum();
    cells + GAP.len() * columns.len().saturating_sub(1)
}

/// Narrows whichever column is widest for its shares, until all fit or none can give more.
fn cut(columns: &mut [Filled], width: usize) {
    for _ in width..needed(columns, usize::from(u16::MAX)) {
        let can_give = |column: &&mut Filled| column.width > column.width_if_cut(NARROWEST);
        let widest = columns.iter_mut().filter(can_give);
        if let Some(widest) = widest.max_by_key(|column| column.width.div_ceil(column.shares)) {
            widest.width -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(width: usize) -> String {
        let row = [
            "a1b2c3d4",
            "1200",
            "日本語のブランチの名前",
            "Round the totals of the cart once",
        ];
        let rows = std::iter::once(row.map(String::from).into());
        let columns = [
            Column::left("ID"),
            Column::right("N").optional(),
            Column::left("BRANCH").cuttable(),
            Column::left("TITLE"),
        ];
        lay_out(&columns, rows, width).join("\n")
    }

    #[test]
    fn gives_way_by_cutting_then_leaving_out_then_wrapping() {
        for (width, expected) in [
            (
                80,
                "a1b2c3d4  1200  日本語のブランチの名前  Round the totals of the cart once",
            ),
            (
                66,
                "a1b2c3d4  1200  日本語のブラン…  Round the totals of the cart once",
            ),
            (44, "a1b2c3d4  日本語…   Round the totals of the…"),
            (
                30,
                "a1b2c3d4  日本語のブランチの…\n    Round the totals of the c…",
            ),
        ] {
            assert!(at(width).ends_with(expected), "{width}:\n{}", at(width));
        }
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in 20..90 {
            assert!(
                at(width).lines().all(|line| line.width() <= width),
                "{width}"
            );
        }
    }
}
