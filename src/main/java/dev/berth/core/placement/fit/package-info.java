/** Whether a pod fits a node, and what keeps it off. */
@NullMarked
package dev.berth.core.placement.fit;

import org.jspecify.annotations.NullMarked;
