//! Names the input format with which a Java job has made its splits.

use crate::base::error::Result;
use crate::hadoop::config::Config;
use crate::mapreduce::split::Api;

/// The class that the job's settings name, or else the default of its API.
pub fn input_format_class(api: Api, config: &Config) -> Result<String> {
    let class = match api {
        Api::Old => config.text(
            "mapred.input.format.class",
            "org.apache.hadoop.mapred.TextInputFormat",
        )?,
        Api::New => config.text(
            "mapreduce.job.inputformat.class",
            "org.apache.hadoop.mapreduce.lib.input.TextInputFormat",
        )?,
    };
    Ok(class.trim().to_owned())
}
