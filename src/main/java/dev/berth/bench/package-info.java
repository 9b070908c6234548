/** Berth beside the stock scheduler, measured on the sandbox. */
@NullMarked
package dev.berth.bench;

import org.jspecify.annotations.NullMarked;
