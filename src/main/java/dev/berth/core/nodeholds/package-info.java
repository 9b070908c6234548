/** Holds whole nodes for a unit that starves, or that they were added for. */
@NullMarked
package dev.berth.core.nodeholds;

import org.jspecify.annotations.NullMarked;
