/** The orders in which nodes are tried. */
@NullMarked
package dev.berth.core.placement.order;

import org.jspecify.annotations.NullMarked;
