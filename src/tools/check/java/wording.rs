//! Puts the findings that any job can get into Java's terms.

use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::Statics;
use crate::runtime::jvm::study::probes::ComparatorUse;

/// Adds the class to blame, and a fix in Java.
pub fn reword(study: &JavaStudy, finding: &mut Finding) {
    if let Some(role) = role_to_blame(finding.rule) {
        let default = match role {
            Role::Partitioner => "Hadoop's HashPartitioner, which uses the key's hashCode",
            _ => "Hadoop's default",
        };
        let class = study.class_of(role).unwrap_or(default);
        if !finding.summary.contains(class) {
            let line = format!("the {} is {}", role.name(), show(class));
            finding.evidence.push(line);
        }
    }
    if finding.rule == Rule::ScatteredGroup
        && let Some(class) = study.comparator_for(ComparatorUse::Grouping)
    {
        let line = format!("the grouping comparator is {}", show(class));
        finding.evidence.push(line);
    }
    if matches!(finding.rule, Rule::SplitDependent | Rule::NeedsOneReducer)
        && let Statics::PerTask { carried, .. } = study.statics()
    {
        for field in carried {
            let line = format!(
                "the static field {} starts afresh in each task",
                show(field)
            );
            finding.evidence.push(line);
        }
    }
    if let Some(fix) = fix_in_java(finding.rule) {
        finding.fix = fix.to_owned();
    }
}

fn role_to_blame(rule: Rule) -> Option<Role> {
    Some(match rule {
        Rule::SplitDependent => Role::Mapper,
        Rule::CombinerChangesAnswer | Rule::CombinerChangesKeys => Role::Combiner,
        Rule::ScatteredGroup | Rule::IllegalPartition => Role::Partitioner,
        Rule::NeedsOneReducer | Rule::ValueOrder => Role::Reducer,
        _ => return None,
    })
}

fn fix_in_java(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::SplitDependent => {
            "make map independent of the records before it (a header is the line whose key is 0), \
             or use an input format whose isSplitable returns false"
        }
        Rule::CombinerChangesAnswer => {
            "drop setCombinerClass, or make the combiner emit what the mapper does, such as a sum \
             and a count in place of a mean"
        }
        Rule::CombinerChangesKeys => "drop setCombinerClass, or make it write the key that it gets",
        Rule::ScatteredGroup => {
            "call setPartitionerClass with a partitioner that looks only at the fields by which \
             the reducer groups"
        }
        Rule::NeedsOneReducer => {
            "call setNumReduceTasks(1), or merge the reducers' results in a second job"
        }
        Rule::ValueOrder => {
            "sort copies of the values in reduce, or move the field into the key and call \
             setGroupingComparatorClass and setPartitionerClass"
        }
        Rule::DropsLastGroup => "write the last key's result in cleanup",
        _ => return None,
    })
}
