/** When waiting pods should start: a copy of the planner, played as pods reach their ends. */
@NullMarked
package dev.berth.core.starts;

import org.jspecify.annotations.NullMarked;
