//! The explanation for a terminal: 80 columns, no colour needed, and one screen however many files there are.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Explanation, OwnedLines, picture};
use crate::base::error::Result;
use crate::base::text::wrapped;
use crate::base::text::{show, show_path};
use crate::base::units::{count, grouped, size};
use crate::mapreduce::read::InputReader;
use crate::mapreduce::split::{Split, Why, hosts};

const LISTED_MAPS: usize = 10;

pub struct TextOptions<'a> {
    /// Whether to leave nothing out.
    pub all: bool,
    /// For showing each split's lines.
    pub reader: Option<&'a InputReader>,
}

fn some_paths(paths: &[PathBuf], all: bool) -> String {
    let shown: Vec<_> = paths
        .iter()
        .take(if all { usize::MAX } else { 3 })
        .map(|path| show_path(path))
        .collect();
    let more = paths.len() - shown.len();
    shown.join(", ")
        + &if more > 0 {
            format!(" and {} more", grouped(more as u64))
        } else {
            String::new()
        }
}

impl Explanation<'_> {
    /// `closing` follows the rest.
    pub fn lines(&self, options: &TextOptions, closing: Vec<String>) -> Result<Vec<String>> {
        let mut lines = vec![self.headline(), String::new()];
        lines.extend(self.formula());
        lines.extend(
            self.ingredients()
                .iter()
                .map(|item| format!("  {:<6}{:>9}  {}", item.name, item.shown, item.origin)),
        );
        lines.extend(
            self.rules
                .ignored
                .iter()
                .map(|sentence| format!("Note: {sentence}.")),
        );
        let drawn = self.drawn_files(options.all);
        for view in self.file_views(&drawn) {
            lines.extend([String::new(), view.heading]);
            let rows = [
                ("blocks", &view.blocks, b'-'),
                ("splits", &view.splits, b'='),
            ]
            .into_iter()
            .filter(|row| !row.1.is_empty());
            lines.extend(
                rows.map(|(name, row, fill)| format!("  {name} {}", picture::ascii(row, fill))),
            );
            lines.extend((!view.reason.is_empty()).then(|| format!("  {}", view.reason)));
        }
        let mut notes = self.undrawn_summary(drawn.len());
        for (paths, reason) in [
            (
                &self.listing.hidden,
                "Skipped, as the name starts with _ or .",
            ),
            (&self.listing.skipped_folders, "Skipped folders"),
        ] {
            notes.extend(
                (!paths.is_empty())
                    .then(|| format!("{reason}: {}", some_paths(paths, options.all))),
            );
        }
        for section in [notes, self.map_order(options)?, closing]
            .into_iter()
            .filter(|section| !section.is_empty())
        {
            lines.extend([String::new()].into_iter().chain(section));
        }
        Ok(lines.iter().flat_map(|line| wrapped(line)).collect())
    }

    fn undrawn_summary(&self, drawn: usize) -> Vec<String> {
        let files = &self.listing.files;
        if drawn == files.len() {
            return Vec::new();
        }
        let mut lines = vec![format!(
            "{drawn} of {} are drawn; --all draws the rest.",
            count(files.len() as u64, "file")
        )];
        let reasons = [
            (Why::Small, "no larger than one split"),
            (Why::Plain, "cut at the split size"),
            (Why::Slop, "with a tail that the 1.1 slop keeps"),
            (Why::Unsplittable, "that cannot be split"),
            (Why::Empty, "empty"),
        ];
        let cuts: Vec<_> = files
            .iter()
            .filter(|_| self.is_by_size())
            .map(|file| self.rules.cut(file, self.total))
            .collect();
        for (why, words) in reasons {
            let (files, maps) = cuts
                .iter()
                .filter(|cut| cut.why == why)
                .fold((0, 0), |sum, cut| {
                    (sum.0 + 1, cut.count().saturating_add(sum.1))
                });
            lines
                .extend((files > 0).then(|| {
                    format!("  {} {words}: {}", count(files, "file"), count(maps, "map"))
                }));
        }
        lines
    }

    fn map_order(&self, options: &TextOptions) -> Result<Vec<String>> {
        let Some(splits) = &self.splits else {
            let mut lengths = BTreeMap::<u64, u64>::new();
            for cut in self
                .listing
                .files
                .iter()
                .map(|file| self.rules.cut(file, self.total))
            {
                [(cut.size, cut.full), (cut.last, 1)]
                    .iter()
                    .filter(|(_, maps)| *maps > 0)
                    .for_each(|(length, maps)| *lengths.entry(*length).or_default() += maps);
            }
            let rows = lengths
                .iter()
                .rev()
                .take(LISTED_MAPS)
                .map(|(length, maps)| format!("  {} of {}", count(*maps, "map"), size(*length)));
            let rest = (lengths.len() > LISTED_MAPS).then(|| "  and smaller ones".to_owned());
            return Ok(
                ["There are too many maps to list. They run largest first:".to_owned()]
                    .into_iter()
                    .chain(rows)
                    .chain(rest)
                    .collect(),
            );
        };
        let listed = if options.all || splits.len() <= LISTED_MAPS + 2 {
            splits.len()
        } else {
            LISTED_MAPS / 2
        };
        let mut lines = Vec::from_iter((listed > 0).then(|| "Maps run largest first:".to_owned()));
        for (map, split) in splits.iter().enumerate().take(listed) {
            let length = if split.ranges.iter().any(|part| part.is_rows()) {
                String::new()
            } else {
                size(split.length())
            };
            lines.push(format!("  m{map:<3}{length:>10}  {split}"));
            let mut details = self.host_lines(split);
            for (part, reader) in split
                .ranges
                .iter()
                .take(if options.all { usize::MAX } else { 3 })
                .zip(options.reader.into_iter().cycle())
            {
                details.extend((split.ranges.len() > 1).then(|| part.to_string()));
                details.extend(OwnedLines::of(part, reader)?.describe());
            }
            lines.extend(details.iter().map(|detail| format!("      {detail}")));
        }
        if let [next, .., last] = &splits[listed..] {
            let (rest, from, to) = (
                grouped((splits.len() - listed) as u64),
                size(next.length()),
                size(last.length()),
            );
            lines.push(format!(
                "  and {rest} more, from {from} down to {to}; --all lists them"
            ));
        }
        Ok(lines)
    }

    fn host_lines(&self, split: &Split) -> Vec<String> {
        let Some(part) = split
            .ranges
            .first()
            .filter(|part| part.file.blocks.is_some() && !split.hosts.is_empty())
        else {
            return Vec::new();
        };
        let (names, scores) = (
            show(split.hosts.join(", ")),
            hosts::choose(self.rules.api, part).scores,
        );
        if !self.is_by_size() {
            return vec![format!("hosts {names}: where its pieces were gathered")];
        } else if scores.is_empty() {
            let holders = part
                .file
                .blocks
                .iter()
                .flatten()
                .rfind(|block| block.start <= part.start)
                .into_iter()
                .flat_map(|block| &block.hosts);
            let placed: Vec<_> = holders
                .map(|host| format!("{} ({})", hosts::without_port(host), host.rack))
                .collect();
            return vec![format!(
                "hosts {}: they hold its first block",
                show(placed.join(", "))
            )];
        }
        let racks = scores.iter().map(|rack| {
            let hosts: Vec<_> = rack
                .hosts
                .iter()
                .map(|host| format!("{} {}", host.name, size(host.bytes)))
                .collect();
            show(format!(
                "  {} holds {}: {}",
                rack.rack,
                size(rack.bytes),
                hosts.join(", ")
            ))
        });
        [format!(
            "hosts {names}: it spans blocks, so the best hosts of the best rack come first"
        )]
        .into_iter()
        .chain(racks)
        .collect()
    }
}

/// The two APIs side by side.
pub fn compare_lines([old, new]: [&Explanation; 2], all: bool) -> Vec<String> {
    let row = |name: &str, cell: &dyn Fn(&Explanation) -> String| {
        let letters: Vec<_> = name.chars().collect();
        let name: String = letters[letters.len().saturating_sub(20)..].iter().collect();
        format!("{name:<21}{:<29} {}", cell(old), cell(new))
            .trim_end()
            .to_owned()
    };
    let mut lines = vec![
        row("", &|side| {
            format!(
                "{} ({})",
                super::api_name(side.rules.api),
                if side.rules.api == old.rules.api {
                    "streaming"
                } else {
                    "examples"
                }
            )
        }),
        row("maps", &|side| grouped(side.maps)),
    ];
    if old.is_by_size() {
        lines.push(row("formula", &|side| {
            side.formula()[0].replace("split size = ", "")
        }));
        for name in ["min", "goal", "hint", "max", "block"] {
            lines.push(row(&format!("  {name}"), &|side| {
                side.ingredients()
                    .into_iter()
                    .find(|item| item.name == name)
                    .map_or("plays no part".to_owned(), |item| item.shown)
            }));
        }
        lines.push(row("split size", &|side| {
            side.sizing()
                .map(|sizing| format!("{}, from {}", size(sizing.size), sizing.winner.name()))
                .unwrap_or_default()
        }));
        for file in old
            .drawn_files(all)
            .into_iter()
            .map(|index| &old.listing.files[index])
        {
            lines.push(row(&show_path(&file.path), &|side| {
                count(side.rules.cut(file, side.total).count(), "split")
            }));
        }
    } else {
        lines.push("Both APIs cut this format alike.".to_owned());
    }
    lines
}
