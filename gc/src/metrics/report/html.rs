//! The event log as one self-contained web page.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use super::chart::Chart;
use super::plots::{WIDTH, charts};
use crate::metrics::{EventLog, units};

impl EventLog {
    /// Writes an HTML page with a summary table, and plots of pauses and heap size over time, the
    /// pause distribution and minimum mutator utilisation. The page needs no network and no
    /// scripts, and stays under 400 KiB however long the log is. `title` is plain text.
    ///
    /// Needs the `report` feature. It buffers its output.
    pub fn write_report(&self, title: &str, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let title = title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(out, "<title>{title}</title>\n<style>\n{}</style>", include_str!("report.css"))?;
        writeln!(out, "<h1>{title}</h1>")?;
        if self.dropped() > 0 {
            let (dropped, start) = (self.dropped(), units::time(self.span().start));
            writeln!(
                out,
                "<p>The log dropped its oldest {dropped} events, so the plots and utilisation \
                 start at {start}. The other figures cover the whole run.</p>"
            )?;
        }
        writeln!(out, "<main>")?;
        self.write_summary(&mut out)?;
        if self.pauses().next().is_some() {
            charts(self).iter().try_for_each(|chart| write_figure(&mut out, chart))?;
        } else {
            writeln!(out, "<p>There are no pauses to plot.</p>")?;
        }
        writeln!(out, "</main>\n</html>")?;
        out.flush()
    }

    fn write_summary(&self, out: &mut impl Write) -> io::Result<()> {
        let share = 100.0 * self.utilisation().minimum(Duration::from_millis(10));
        let utilisation = ("utilisation", format!("at least {:.0}% of every 10 ms", share.floor()));
        writeln!(out, "<table>")?;
        for (label, text) in self.stats().overview().into_iter().chain([utilisation]) {
            writeln!(out, "<tr><th>{label}<td>{text}")?;
        }
        writeln!(out, "</table>\n<table class=\"pauses\">")?;
        for [label, cells @ ..] in self.stats().pause_table() {
            writeln!(out, "<tr><th>{label}<td>{}", cells.join("<td>"))?;
        }
        writeln!(out, "</table>")
    }
}

fn write_figure(out: &mut impl Write, chart: &Chart) -> io::Result<()> {
    write!(out, "<figure><figcaption><h2>{}</h2>", chart.title)?;
    // Only the wide charts have room for a key.
    for series in chart.series.iter().filter(|_| chart.width == WIDTH) {
        let (rgb, name) = (series.rgb(), &series.name);
        write!(out, "<span class=\"key\"><span style=\"color:#{rgb:06x}\">●</span> {name}</span>")?;
    }
    writeln!(out, "<p>{}</p></figcaption>\n{}</figure>", chart.caption, chart.to_svg()?)
}

#[cfg(test)]
mod tests {
    use crate::metrics::EventLog;
    use crate::metrics::log::tests::synthetic;

    #[test]
    fn a_report_of_a_million_pauses_is_small_and_says_what_it_lacks() {
        let mut page = Vec::new();
        synthetic(EventLog::CAPACITY + 7).write_report("long", &mut page).unwrap();
        assert!(page.len() < 200 << 10, "{} bytes", page.len());
        assert!(String::from_utf8(page).unwrap().contains("dropped its oldest 7 events"));
    }
}
