//! Finds methods that were meant for Hadoop to call, and that it never calls.

use super::bytecode::Operation;
use super::class_file::{Declaration, Member};
use super::generics::task_types;
use super::known;
use super::place::{place_in, simple_name, written_signature};
use super::reached_code::ReachedCode;
use super::roles::{Ancestry, ClassInRole, ClassRole};
use super::user_classes::UserClasses;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::nearest;

/// A method that Hadoop calls, and that does something harmless unless it is overridden.
struct Hook {
    name: &'static str,
    descriptor: String,
    /// Its name in the other API, or in the other kind of task.
    other_name: &'static str,
    /// Its parameters as the user should write them.
    parameters: String,
}

impl Hook {
    fn takes_records(&self) -> bool {
        matches!(self.name, "map" | "reduce")
    }
}

pub fn check_overrides(classes: &UserClasses, named: &ClassInRole) -> Vec<Finding> {
    let kind = match named.role {
        ClassRole::Mapper | ClassRole::ChainedMapper => "Mapper",
        ClassRole::Reducer | ClassRole::Combiner => "Reducer",
        _ => return Vec::new(),
    };
    let ancestry = Ancestry::of(classes, &named.name);
    let hooks = if ancestry.inherits(&format!("org.apache.hadoop.mapreduce.{kind}")) {
        new_api_hooks(classes, &named.name, kind)
    } else if ancestry.inherits("org.apache.hadoop.mapred.MapReduceBase") {
        old_api_hooks()
    } else {
        return Vec::new();
    };
    let code = ReachedCode::of_objects(classes, vec![named.name.clone()]);
    let mut findings = Vec::new();
    for hook in hooks {
        if !code.is_complete
            || ancestry.declares(hook.name, &hook.descriptor)
            || is_bypassed(&hook, kind, &ancestry, &code)
        {
            continue;
        }
        let mut methods = ancestry.0.iter().flat_map(|class| &class.methods);
        let meant = methods.find(|method| {
            resembles(method, &hook)
                && !is_called(&method.id, &ancestry, &code)
                && matters(&method.id, &hook, &code)
        });
        if let Some(method) = meant {
            findings.push(finding(classes, &method.id, &hook));
        }
    }
    findings
}

fn new_api_hooks(classes: &UserClasses, class: &str, kind: &str) -> Vec<Hook> {
    let context = format!("Lorg/apache/hadoop/mapreduce/{kind}$Context;");
    let input = task_types(classes, class, kind).input;
    let key = simple_name(input.key.as_deref().unwrap_or("Object"));
    let value = simple_name(input.value.as_deref().unwrap_or("Object"));
    let for_records = if kind == "Mapper" {
        Hook {
            name: "map",
            descriptor: format!("(Ljava/lang/Object;Ljava/lang/Object;{context})V"),
            other_name: "reduce",
            parameters: format!("{key} key, {value} value, Context context"),
        }
    } else {
        Hook {
            name: "reduce",
            descriptor: format!("(Ljava/lang/Object;Ljava/lang/Iterable;{context})V"),
            other_name: "map",
            parameters: format!("{key} key, Iterable<{value}> values, Context context"),
        }
    };
    let for_task = |name, other_name| Hook {
        name,
        descriptor: format!("({context})V"),
        other_name,
        parameters: "Context context".into(),
    };
    vec![
        for_records,
        for_task("setup", "configure"),
        for_task("cleanup", "close"),
    ]
}

/// The old API's `map` and `reduce` are abstract, so the compiler has checked them.
fn old_api_hooks() -> Vec<Hook> {
    let configure = Hook {
        name: "configure",
        descriptor: "(Lorg/apache/hadoop/mapred/JobConf;)V".into(),
        other_name: "setup",
        parameters: "JobConf job".into(),
    };
    let close = Hook {
        name: "close",
        descriptor: "()V".into(),
        other_name: "cleanup",
        parameters: String::new(),
    };
    vec![configure, close]
}

/// Whether the class has a `run` of its own that does without the hook.
fn is_bypassed(hook: &Hook, kind: &str, ancestry: &Ancestry, code: &ReachedCode) -> bool {
    let run = format!("(Lorg/apache/hadoop/mapreduce/{kind}$Context;)V");
    let leads_to_hook = |called: &Member| {
        (&*called.name == hook.name && *called.descriptor == hook.descriptor)
            || (&*called.name == "run" && *called.descriptor == run)
    };
    ancestry.declares("run", &run) && !code.calls_any(leads_to_hook)
}

fn resembles(method: &Declaration, hook: &Hook) -> bool {
    if method.is_synthetic() || method.id.name.starts_with('<') {
        return false;
    }
    let name = method.id.name.to_lowercase().replace('_', "");
    let is_same = name == hook.name || name == hook.other_name;
    let descriptor = &method.id.descriptor;
    if ["Context;", "/OutputCollector;", "/JobConf;"]
        .iter()
        .any(|given| descriptor.contains(given))
    {
        let is_misspelt =
            nearest(&name, [hook.name]).is_some() && name.get(..1) == hook.name.get(..1);
        return is_same
            || is_misspelt
            || name
                .strip_prefix(hook.name)
                .is_some_and(|rest| rest.len() <= 3);
    }
    // Without a parameter of Hadoop's, it may well be a helper that has fallen out of use.
    let is_helper = method.is_private() || method.is_static();
    !is_helper && (name == hook.name || (is_same && !hook.takes_records()))
}

fn is_called(method: &Member, ancestry: &Ancestry, code: &ReachedCode) -> bool {
    // Under either API, Hadoop configures whatever implements this interface.
    if &*method.name == "configure"
        && &*method.descriptor == "(Lorg/apache/hadoop/mapred/JobConf;)V"
        && ancestry.inherits("org.apache.hadoop.mapred.JobConfigurable")
    {
        return true;
    }
    code.calls_any(|called| {
        let is_on_class = ancestry.0.iter().any(|class| class.name == called.class)
            || (!known::is_library(&called.class) && !called.descriptor.starts_with("()"));
        is_on_class && called.name == method.name && called.descriptor == method.descriptor
    })
}

/// Whether the job could behave otherwise if the method ran.
fn matters(method: &Member, hook: &Hook, code: &ReachedCode) -> bool {
    if hook.takes_records() {
        return true;
    }
    let Some(body) = code.methods.iter().find(|body| body.id == *method) else {
        return false;
    };
    // What a task holds in memory ends with it, so only calls count at its end.
    let is_at_start = matches!(hook.name, "setup" | "configure");
    body.operations
        .iter()
        .any(|placed| match &placed.operation {
            Operation::PutField(_) | Operation::PutStatic(_) => is_at_start,
            Operation::Call { method, .. } => !is_idle_call(method),
            _ => false,
        })
}

/// Logging, closing a reader and calling Hadoop's empty methods change no result.
fn is_idle_call(called: &Member) -> bool {
    let class = simple_name(&called.class);
    let is_idle_class = matches!(
        class.as_str(),
        "Mapper" | "Reducer" | "MapReduceBase" | "PrintStream" | "Log" | "Logger" | "StringBuilder"
    );
    is_idle_class || (&*called.name == "close" && class.ends_with("Reader"))
}

fn finding(classes: &UserClasses, method: &Member, hook: &Hook) -> Finding {
    let place = place_in(classes, method, 0);
    let outcome = if hook.takes_records() {
        "records pass through unchanged"
    } else {
        "it never runs"
    };
    let needed = format!("{}({})", hook.name, hook.parameters);
    let mut fix = format!("declare it as @Override public void {needed}");
    if hook.parameters.contains("Object ") {
        fix += ", or give the class's supertype the type arguments that the method has";
    }
    Finding::new(
        Rule::OverridesNothing,
        format!("{place} overrides nothing, so {outcome}"),
    )
    .with([
        format!("written: {}", written_signature(method)),
        format!("needed:  {needed}"),
    ])
    .with_fix(fix)
}
