/** Finds a change that would start a waiting pod, by playing each on a copy of the planner. */
@NullMarked
package dev.berth.core.remedy;

import org.jspecify.annotations.NullMarked;
