//! Finds classes that a cluster's JVM cannot load, or takes from Hadoop's jars instead.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::class_file::Member;
use super::known;
use super::user_classes::UserClasses;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::{show, show_path};

/// Finds classes that were compiled for a later Java than the cluster's, if that is known.
pub fn inspect_jar(classes: &UserClasses, cluster_java: Option<u32>) -> Vec<Finding> {
    let Some(cluster) = cluster_java else {
        return Vec::new();
    };
    Vec::from_iter(check_versions(classes, cluster))
}

fn check_versions(classes: &UserClasses, cluster: u32) -> Option<Finding> {
    let mut too_new = BTreeMap::new();
    for name in classes.names() {
        if let Some(version) = classes.java_version(&name)
            && version > cluster
        {
            too_new.insert(name, version);
        }
    }
    // A library may hold classes for a later Java that it loads only there.
    let name = match too_new.keys().find(|name| is_own(name)) {
        Some(name) => name.clone(),
        None => {
            let used = members_used(classes);
            used.iter()
                .find(|member| too_new.contains_key(&*member.class))?
                .class
                .to_string()
        }
    };
    let summary = format!(
        "{} was compiled for Java {}, and the cluster has Java {cluster}",
        show(&name),
        too_new[&name]
    );
    let evidence = [
        format!("it is in {}", show_path(classes.home_of(&name)?)),
        format!("classes that need a later Java: {}", too_new.len()),
    ];
    let fix = if is_own(&name) {
        format!(
            "compile with javac --release {cluster}, or set maven.compiler.release to {cluster}"
        )
    } else {
        format!("use a release of this library that runs on Java {cluster}")
    };
    Some(
        Finding::new(Rule::ClassVersion, summary)
            .with(evidence)
            .with_fix(fix),
    )
}

/// Explains a linkage error by a class in its message of which Hadoop has another version.
pub fn explain_shadowed(
    classes: &UserClasses,
    hadoop_jars: &[PathBuf],
    message: &str,
) -> Option<Finding> {
    let hadoop = UserClasses::open(hadoop_jars).ok()?;
    let is_shadowed = |name: &&String| {
        classes.contains(name) && hadoop.contains(name) && classes.bytes(name) != hadoop.bytes(name)
    };
    let suspects = suspects(classes, message);
    let name = suspects.iter().find(is_shadowed)?;
    let summary = format!(
        "tasks get Hadoop's version of {}, and not the job's",
        show(name)
    );
    let evidence = [
        format!("the job's is in {}", show_path(classes.home_of(name)?)),
        format!("Hadoop's is in {}", show_path(hadoop.home_of(name)?)),
    ];
    let fix = "build against Hadoop's version, or move the library to another package with \
               Maven's shade plugin";
    Some(
        Finding::new(Rule::ShadowedClass, summary)
            .with(evidence)
            .with_fix(fix),
    )
}

/// The classes that a message names. Those that own a member come before mere types.
fn suspects(classes: &UserClasses, message: &str) -> Vec<String> {
    let dotted = message.replace('/', ".");
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '$');
    let words: Vec<&str> = dotted.split(|letter| !is_in_name(letter)).collect();
    let mut names = Vec::new();
    for word in &words {
        if let Some((owner, _member)) = word.rsplit_once('.') {
            names.push(owner.to_owned());
        }
    }
    names.extend(words.iter().map(|word| (*word).to_owned()));
    // Before Java 21, a `NoSuchFieldError` gives the field's name alone.
    for member in members_used(classes) {
        if !member.descriptor.starts_with('(') && words.last() == Some(&&*member.name) {
            names.push(member.class.to_string());
        }
    }
    names
}

/// The fields and methods that the user's own classes refer to.
fn members_used(classes: &UserClasses) -> Vec<Member> {
    let mut members = Vec::new();
    for name in classes.names() {
        if is_own(&name)
            && let Some(class) = classes.class(&name)
        {
            members.extend(class.members_used());
        }
    }
    members
}

fn is_own(class: &str) -> bool {
    !known::is_library(class) || class.starts_with("org.apache.hadoop.examples.")
}
