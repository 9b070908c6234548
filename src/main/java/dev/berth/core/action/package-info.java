/** The writes that the planner asks for, and where they go. */
@NullMarked
package dev.berth.core.action;

import org.jspecify.annotations.NullMarked;
