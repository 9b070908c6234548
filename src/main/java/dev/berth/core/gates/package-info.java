/** Which pods get the scheduling gate, and when it is lifted. */
@NullMarked
package dev.berth.core.gates;

import org.jspecify.annotations.NullMarked;
