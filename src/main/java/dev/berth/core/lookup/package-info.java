/** Finds the pod or workload that someone means, from its name as they typed it. */
@NullMarked
package dev.berth.core.lookup;

import org.jspecify.annotations.NullMarked;
