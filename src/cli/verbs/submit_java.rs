//! Makes a Java program ready for `mr submit`, without running it.

use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::finding::Finding;
use crate::base::os_text::to_os;
use crate::cli::context::Cli;
use crate::engine::{Chain, Driver, Invocation, LoadedChain};
use crate::hadoop::config::{self, Config, Shipment};
use crate::hadoop::storage::Namespace;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::split::Api;
use crate::runtime::jvm::JavaProgram;
use crate::runtime::jvm::classes::{UserClasses, inspect_jar};
use crate::runtime::jvm::setup::Toolchain;
use crate::tools::cluster::{JAR_JOB, generic_words_of_jar};

/// The program as one job of which only the words and the generic options are known.
pub fn define_jar_job(
    cli: &Cli,
    typed: &[String],
    namespace: Namespace,
    reporter: &Reporter,
) -> Result<LoadedChain> {
    let jar_words = jar_and_arguments(cli, typed)?;
    let mut config = Config::new();
    let generic = generic_words_of_jar(&jar_words);
    let (shipped, _) = config::parse_generic_options(&generic, &mut config, &namespace, reporter)?;
    config::review(&config, reporter)?;
    // Without this the history would call every such job "jar".
    if config.get(config::keys::JOB_NAME)?.is_none() {
        let file_name = typed[0].rsplit('/').next().unwrap_or_default();
        config.set(config::keys::JOB_NAME, file_name);
    }

    let own = jar_words.len();
    let mut words = vec![JAR_JOB.to_owned()];
    words.extend(jar_words);
    let invocation = Invocation {
        own,
        shipped,
        driver: Some(Driver::in_process(typed)),
        overwrite: cli.options.overwrite,
        ..Invocation::new(words, namespace, cli.model())
    };
    let chain = Chain::of(JobSpec::new(Api::New));
    Ok(LoadedChain::assemble(invocation, config, chain))
}

/// The words for `hadoop jar`. Sources are compiled for the cluster's Java, if that is known.
fn jar_and_arguments(cli: &Cli, typed: &[String]) -> Result<Vec<String>> {
    if typed[0].ends_with(".jar") {
        return Ok(typed.to_vec());
    }
    JavaProgram::check_files(typed)?;
    let reporter = &cli.session.reporter;
    let mut toolchain = Toolchain::prepare(cli.options.hadoop.as_deref(), reporter)?;
    toolchain.release = cli.options.cluster_java;
    let program = JavaProgram::of_words(typed, &toolchain, reporter)?;
    Ok(program.jar_words())
}

/// What the class files show, in the jar and in those that `-libjars` ships.
pub fn jar_findings(cli: &Cli, job: &LoadedChain) -> Result<Vec<Finding>> {
    let mut jars = vec![to_os(&job.invocation.own_words()[0]).into()];
    for item in &job.invocation.shipped {
        if item.how == Shipment::Jar {
            jars.push(item.path.clone());
        }
    }
    let classes = UserClasses::open(&jars)?;
    Ok(inspect_jar(&classes, cli.options.cluster_java))
}
