//! Writing an event log out for people to look at.

mod chart;
mod html;
mod plots;
mod trace;
