/** Work on copies of the planner, within bounds that all callers share. */
@NullMarked
package dev.berth.web.copies;

import org.jspecify.annotations.NullMarked;
