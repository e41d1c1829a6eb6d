//! A table's rows, each as one line. A table that only lays out a page is left in its paragraphs.

use dom_query::NodeRef;

use crate::blocks::{Block, Kind};

/// Beside one another, cells of several paragraphs and more bytes than this are columns of a layout.
const LONGEST_PLAIN_ROW: usize = 600;
/// These keep a cell that spans from multiplying a page's text.
const LONGEST_REPEATED: usize = 200;
const MOST_COLUMNS: usize = 64;

pub(super) struct Table {
    is_layout: bool,
    has_header: bool,
    /// The cells of the row that is open.
    cells: Vec<Cell>,
    /// By column: how many more rows a cell from above covers, and its text.
    spanning: Vec<(usize, String)>,
}

struct Cell {
    first_block: usize,
    columns: usize,
    rows: usize,
}

impl Table {
    pub fn new(node: &NodeRef) -> Self {
        let is_layout = node.attr("role").is_some_and(|role| ["presentation", "none"].contains(&&*role));
        Self { is_layout, has_header: false, cells: Vec::new(), spanning: vec![Default::default(); MOST_COLUMNS] }
    }

    pub fn begin_cell(&mut self, node: &NodeRef, first_block: usize) {
        let span = |name| node.attr(name).and_then(|count| count.trim().parse().ok()).unwrap_or(1).max(1);
        self.has_header |= node.has_name("th");
        self.cells.push(Cell { first_block, columns: span("colspan").min(MOST_COLUMNS), rows: span("rowspan") });
    }

    /// Makes one block of those that the row's cells added to `blocks`, if it is a row of data.
    pub fn end_row(&mut self, blocks: &mut Vec<Block>) {
        let cells = std::mem::take(&mut self.cells);
        let Some(start) = cells.first().map(|cell| cell.first_block) else { return };
        let ends = cells.iter().skip(1).map(|cell| cell.first_block).chain([blocks.len()]);
        let contents = Vec::from_iter(cells.iter().zip(ends).map(|(cell, end)| &blocks[cell.first_block..end]));
        let is_simple = contents.iter().all(|content| content.len() <= 1)
            || blocks[start..].iter().map(|block| block.text.len()).sum::<usize>() <= LONGEST_PLAIN_ROW;
        let is_flat = !blocks[start..].iter().any(|block| matches!(block.kind, Kind::Heading(_) | Kind::Row));
        if self.is_layout || !(is_flat && (is_simple || self.has_header)) {
            self.spanning.iter_mut().for_each(|(rows, _)| *rows = rows.saturating_sub(1));
            return;
        }
        let mut texts = Vec::new();
        for (cell, content) in cells.iter().zip(contents) {
            self.repeat_spanning(&mut texts);
            let text = Vec::from_iter(content.iter().map(|block| block.text.replace('\n', " "))).join(" ");
            for _ in 0..cell.columns {
                let repeated = if text.len() <= LONGEST_REPEATED { text.clone() } else { String::new() };
                self.spanning
                    .get_mut(texts.len())
                    .into_iter()
                    .for_each(|below| *below = (cell.rows - 1, repeated.clone()));
                texts.push(String::new());
            }
            let first_column = texts.len() - cell.columns;
            texts[first_column] = text;
        }
        self.repeat_spanning(&mut texts);
        let filled = texts.iter().filter(|text| !text.is_empty()).count();
        if filled >= 2 || filled == 1 && self.has_header {
            let links = blocks.drain(start..).flat_map(|block| block.links).collect();
            let line = texts.join(" | ").trim_end_matches([' ', '|']).trim_start().replace("|  ", "| ");
            blocks.push(Block { links, ..Block::new(Kind::Row, line) });
        }
    }

    /// A cell that spans rows is told again in each, so that a row can be read alone.
    fn repeat_spanning(&mut self, texts: &mut Vec<String>) {
        while let Some((rows, text)) = self.spanning.get_mut(texts.len()).filter(|(rows, _)| *rows > 0) {
            *rows -= 1;
            texts.push(text.clone());
        }
    }
}
