#!/bin/sh
# Writes clip.mp3, the denoiser's built-in speech. It needs eSpeak NG and LAME.
set -eu

espeak-ng -m -v en-us -s 150 --stdout \
  'A small flame can light a whole room. <break time="600ms"/> Can you hear me through the noise? <break time="700ms"/>' |
  lame --quiet -b 48 - "$(dirname "$0")/clip.mp3"
