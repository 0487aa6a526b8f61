package io.powermon.meter.cli;

/** Spelled as on the command line. */
enum TextOrJson {
    text,
    json
}
