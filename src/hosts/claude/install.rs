use crate::hosts::installer::Installer;

pub struct ClaudeInstaller;

impl Installer for ClaudeInstaller {}
