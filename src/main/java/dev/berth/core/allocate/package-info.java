/** Admission, and the loop that gives room out. */
@NullMarked
package dev.berth.core.allocate;

import org.jspecify.annotations.NullMarked;
