/** Keeps evictions and the planner's memories in records, and gives them to the next planner. */
@NullMarked
package dev.berth.kube.memory;

import org.jspecify.annotations.NullMarked;
