//! The packages for Linux on x86-64. Any other platform gets the same versions of those that are wanted by name.

use rattler_conda_types::{Channel, ChannelConfig};

use crate::error::Error;

pub(crate) const CHANNEL: &str = "conda-forge";
pub(crate) const PINS: &str = include_str!("../pins/linux-64.txt");

/// Not rattler's record of a package, whose reader would add over a megabyte to the binary.
pub(crate) struct Pin {
    pub name: &'static str,
    pub version: &'static str,
    pub url: String,
    pub size: u64,
    /// In hex.
    pub sha256: &'static str,
}

pub(crate) fn channel() -> Channel {
    Channel::from_name(CHANNEL, &ChannelConfig::default_with_root_dir("/".into()))
}

pub(crate) fn pins() -> Result<Vec<Pin>, Error> {
    let channel = channel();
    let pin = |line: &'static str| {
        let [subdir, name, version, build, size, sha256] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err(Error::Install(format!("the pin {line:?} does not have six fields")));
        };
        let url = format!("{}{subdir}/{name}-{version}-{build}.conda", channel.base_url.url());
        Ok(Pin { name, version, url, size: size.parse().map_err(Error::install)?, sha256 })
    };
    PINS.lines().filter(|line| !line.starts_with('#')).map(pin).collect()
}
