/** Moves running pods into free room elsewhere, for a unit that lacks only unbroken room. */
@NullMarked
package dev.berth.core.moves;

import org.jspecify.annotations.NullMarked;
