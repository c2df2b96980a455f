-- Where someone is in a course of lessons, and the moves that they can make.
local knobs = require "sobolab.ui.knob"

---@class Place
---@field course Lesson[]
---@field lesson_number integer
---@field step_number integer
---@field knob_number integer
---@field in_menu boolean
---@field alone? "figure"|"code" what fills the screen
---@field scrolled integer rows of code
---@field shown? {figure?: Figure, lines: string[], problem?: string} the step's latest result
---@field computed {step?: Step, script?: string} what last began to run
---@field play? boolean a key has asked for an animation
---@field to_prompt? boolean or for the prompt
---@field settled? boolean whether that is the result of the knobs as they stand
---@field busy? boolean whether a newer one is taking a while
---@field buttons {area: Pane, action: function}[] what a click can reach
local Place = {}
Place.__index = Place

---@return Lesson
function Place:lesson()
  return self.course[self.lesson_number]
end

---@return Step
function Place:step()
  return self:lesson()[self.step_number]
end

---@return Knob?
function Place:knob()
  return self:step().knobs[self.knob_number]
end

---@return Prediction? that must be made, or passed over, before the step is shown
function Place:asked()
  local asked = self:step().predict
  return not self.in_menu and asked and asked.guess == nil and asked or nil
end

---@param lesson_number integer
---@param step_number integer
function Place:go(lesson_number, step_number)
  if (self.course[lesson_number] or {})[step_number] then
    self.lesson_number, self.step_number, self.in_menu = lesson_number, step_number, false
    self.knob_number, self.scrolled = 1, 0
  end
end

---Moves one step on or back. After a lesson's last step comes the menu, at the next lesson.
---@param by 1|-1
function Place:advance(by)
  if self:lesson()[self.step_number + by] then
    self:go(self.lesson_number, self.step_number + by)
  elseif by < 0 then
    self:go(self.lesson_number - 1, #(self.course[self.lesson_number - 1] or {}))
  elseif self.course[2] then
    self:go(self.lesson_number + 1, 1)
    self.in_menu = true
  end
end

---Turns the chosen knob to its next value, or from a typed number to the nearest on that side.
---@param by 1|-1
---@return boolean turned
function Place:turn(by)
  local knob = self:knob()
  return knob ~= nil and knobs.turn(knob, by)
end

---@param course Lesson[]
---@param lesson_number? integer nil for the menu
---@param step_number? integer
---@return Place
return function(course, lesson_number, step_number)
  local self = setmetatable({ course = course, buttons = {} }, Place)
  self:go(lesson_number or 1, step_number or 1)
  self.in_menu = not lesson_number
  return self
end
