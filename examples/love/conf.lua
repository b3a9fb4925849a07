-- No window and no sound, so that it runs anywhere. Programs are its only players.
function love.conf(settings)
  settings.modules.window = false
  settings.modules.graphics = false
  settings.modules.audio = false
  settings.modules.sound = false
  settings.modules.joystick = false
end
