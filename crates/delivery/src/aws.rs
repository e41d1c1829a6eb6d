//! The keys and the region for S3, found where the AWS tools keep them.

use std::{env, path::PathBuf};

use configparser::ini::Ini;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};

const KEYS: [(&str, Key); 3] = [
    ("aws_access_key_id", Key::AccessKeyId),
    ("aws_secret_access_key", Key::SecretAccessKey),
    ("aws_session_token", Key::Token),
];
const PLACES: [(&str, Key); 2] = [("region", Key::Region), ("endpoint_url", Key::Endpoint)];

/// From the `AWS_` variables, and for what they leave open from the profile `AWS_PROFILE`, or else `default`.
pub(crate) fn builder() -> Result<AmazonS3Builder, String> {
    let named = env::var("AWS_PROFILE").ok().filter(|name| !name.is_empty());
    let profile = named.as_deref().unwrap_or("default");
    let (credentials, config) = (file("AWS_SHARED_CREDENTIALS_FILE", "credentials"), file("AWS_CONFIG_FILE", "config"));
    let value = |name: &str| {
        let in_config = || config.get(&format!("profile {profile}"), name).or_else(|| config.get(profile, name));
        credentials.get(profile, name).or_else(in_config)
    };
    let mut builder = AmazonS3Builder::from_env();
    let has_keys = builder.get_config_value(&Key::AccessKeyId).is_some();
    // Or the bucket would be written to as whoever this machine is.
    if !has_keys && named.is_some() && value("aws_access_key_id").is_none() {
        return Err(format!(
            "the AWS profile `{profile}` is missing or holds no keys; for one that signs in by SSO or a role, \
             set the variables that `aws configure export-credentials --format env` prints"
        ));
    }
    for (name, key) in KEYS.into_iter().filter(|_| !has_keys).chain(PLACES) {
        if let Some(value) = value(name).filter(|_| builder.get_config_value(&key).is_none()) {
            builder = builder.with_config(key, value);
        }
    }
    Ok(builder)
}

/// Empty if it cannot be read.
fn file(variable: &str, name: &str) -> Ini {
    let path = env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".aws").join(name)));
    let mut file = Ini::new_cs();
    let _ = path.map(|path| file.load(path));
    file
}
