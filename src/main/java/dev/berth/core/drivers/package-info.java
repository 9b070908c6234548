/** Keeps drivers from taking the room that their workers need. */
@NullMarked
package dev.berth.core.drivers;

import org.jspecify.annotations.NullMarked;
