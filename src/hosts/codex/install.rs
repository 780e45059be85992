use crate::hosts::installer::Installer;

pub struct CodexInstaller;

impl Installer for CodexInstaller {}
