//! Decoding every frame of a zstd file, and as much of a damaged one as is intact.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::{BlockDecodingStrategy::UptoBlocks, FrameDecoder};

pub struct Frames<R> {
    source: R,
    frame: FrameDecoder,
    /// Reported once the output from before it has been read.
    damage: Option<String>,
}

impl<R> Frames<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            frame: FrameDecoder::new(),
            damage: None,
        }
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(damage) = &self.damage {
                return Err(io::Error::other(format!("damaged zstd data: {damage}")));
            } else if !self.frame.is_finished() {
                if let Err(error) = self.frame.decode_blocks(&mut self.source, UptoBlocks(1)) {
                    self.damage = Some(error.to_string());
                    // The decoder holds back a window of intact output until its frame ends, so end
                    // it.
                    const LAST_EMPTY_BLOCK_AND_CHECKSUM: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
                    let _ = self
                        .frame
                        .decode_blocks(LAST_EMPTY_BLOCK_AND_CHECKSUM, UptoBlocks(1));
                }
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else if let Err(error) = self.frame.reset(&mut self.source) {
                self.damage = Some(error.to_string());
            }
        }
        self.frame.read(buffer)
    }
}

#[test]
fn reads_every_frame_and_the_intact_part_of_a_cut_one() {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    let text: String = (0..60_000).map(|n| format!("line {n}\n")).collect();
    let frame = compress_to_vec(text.as_bytes(), CompressionLevel::Fastest);

    let mut both = String::new();
    Frames::new(frame.repeat(2).as_slice())
        .read_to_string(&mut both)
        .unwrap();
    assert_eq!(both, text.repeat(2));

    let mut part = Vec::new();
    assert!(
        Frames::new(&frame[..frame.len() - 20])
            .read_to_end(&mut part)
            .is_err()
    );
    assert!(text.as_bytes().starts_with(&part) && part.len() >= text.len() - (128 << 10));
}
