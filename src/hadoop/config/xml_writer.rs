//! Writes settings as `job.xml`.

use std::fmt::Write;

use super::settings::Config;

/// In `job.xml`, the `<tag>` of a setting that a site file made final.
pub(super) const SITE_TAG: &str = "site";

/// The text of `job.xml`: every property, not expanded.
pub fn to_xml(config: &Config) -> String {
    let mut xml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?><configuration>\n",
    );
    for (name, entry) in config.entries() {
        xml.push_str("<property>");
        push_element(&mut xml, "name", name);
        push_element(&mut xml, "value", &entry.value);
        push_element(&mut xml, "final", &entry.is_final.to_string());
        push_element(&mut xml, "source", &entry.origin);
        if entry.is_final_for_tasks {
            push_element(&mut xml, "tag", SITE_TAG);
        }
        xml.push_str("</property>\n");
    }
    xml + "</configuration>\n"
}

fn push_element(xml: &mut String, name: &str, text: &str) {
    let _ = write!(xml, "<{name}>");
    for character in text.chars() {
        if matches!(character, '<' | '>' | '&' | '\0'..' ') {
            let _ = write!(xml, "&#{};", u32::from(character));
        } else {
            xml.push(character);
        }
    }
    let _ = write!(xml, "</{name}>");
}

/// The first character that XML cannot hold. `mr` reads a reference to one, and Hadoop's parser
/// does not.
pub fn forbidden_character(text: &str) -> Option<char> {
    text.chars().find(|character| match character {
        '\t' | '\n' | '\r' => false,
        other => matches!(other, '\0'..' ' | '\u{fffe}' | '\u{ffff}'),
    })
}
