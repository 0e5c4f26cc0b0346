//! Parsers and helpers for every crate's flags. A flag is declared on the struct that uses its value.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use clap::{Arg, ArgAction, Args, Command};

use crate::syntax;

/// The value of `T` when none of its flags is given.
pub fn default_flags<T: Args>() -> T {
    let no_flags = T::augment_args(Command::new("reeve")).get_matches_from(["reeve"]);
    T::from_arg_matches(&no_flags).expect("each flag has a default")
}

/// A boolean flag in Go's style: `--flag`, `--flag=true` or `--flag=false`.
pub trait Switch {
    fn switch(self, default: &'static str) -> Self;
}

impl Switch for Arg {
    fn switch(self, default: &'static str) -> Self {
        let optional = self.action(ArgAction::Set).num_args(0..=1).require_equals(true).required(false);
        let parsed = optional.value_parser(clap::builder::BoolishValueParser::new()).value_name("BOOL");
        parsed.default_value(default).default_missing_value("true").hide_possible_values(true)
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let within = |duration: &Duration| *duration <= Duration::from_secs(366 * 86_400);
    Some(syntax::duration(text)?).filter(within).ok_or_else(|| "expected at most a year".into())
}

pub fn period(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|period| !period.is_zero()).ok_or_else(|| "expected more than zero".into())
}

pub fn name(text: &str) -> Result<String, String> {
    syntax::is_subdomain(text).then(|| text.into()).ok_or("expected lower-case letters, digits, '-' and '.'".into())
}

/// `HOST:PORT`, or `:PORT` for every interface.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let address = match text.strip_prefix(':').and_then(|port| port.parse().ok()) {
        Some(port) => Some((Ipv4Addr::UNSPECIFIED, port).into()),
        None => text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next()),
    };
    address.ok_or_else(|| "expected HOST:PORT or :PORT".into())
}

pub fn rate(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|rate| (0.0..=1e9).contains(rate)).ok_or_else(|| "expected a number, 0 or more".into())
}
