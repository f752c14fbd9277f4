# Completes avdenoise's arguments in fish.

# After a comma, offers the back ends that the list still lacks.
function __avdenoise_backends
    set -l listed (commandline -ct | string replace -r -- '^(--.*=|-[qvy]*b)' '' | string match -r '.*,')
    test -n "$listed"; and set argv (string match -v auto $argv)
    for name in $argv
        contains -- $name (string split -- , "$listed"); or echo "$listed$name"
    end
end

complete -c avdenoise -s p -l preset -x -a 'veryfast fast medium slow veryslow' -k -d 'Trade time for picture quality'
complete -c avdenoise -s s -l strength -x -d 'Set how hard to denoise'
complete -c avdenoise -l luma-strength -x -d 'Multiply the strength for brightness'
complete -c avdenoise -l chroma-strength -x -d 'Multiply the strength for colour'
complete -c avdenoise -l sigma -x -d 'Assume white noise, and do not measure'
complete -c avdenoise -l noise-profile -r -d 'Assume saved noise, or save it with --analyze'
complete -c avdenoise -l zone -x -d 'Set other strengths for a time or a region'
complete -c avdenoise -l zone-file -r -d 'Read zones, or start a file of them with --analyze'
complete -c avdenoise -l dust -d 'Remove specks, dropouts and hot pixels'
complete -c avdenoise -l deflicker -d 'Steady the exposure'
complete -c avdenoise -s a -l algorithm -x -a 'tubes nlmeans' -d 'Choose the filter'
complete -c avdenoise -l temporal-radius -x -d 'Set the frames on each side, for nlmeans'
complete -c avdenoise -l search-radius -x -d 'Set the pixels to search, for nlmeans'
complete -c avdenoise -l patch-radius -x -d 'Set the pixels to compare, for nlmeans'

complete -c avdenoise -l field-order -x -a 'auto progressive tff bff' -d 'Say how the input is interlaced'
complete -c avdenoise -l depth -x -a '8 9 10 12 14 16' -d 'Set the bits for each sample'
complete -c avdenoise -l dither -d 'Dither the result, against banding'

complete -c avdenoise -l rate -x -d 'Set the frame rate of numbered images'
complete -c avdenoise -l preview -d 'Draw a noisy place at several strengths'
complete -c avdenoise -l start -x -d 'Begin at this time'
complete -c avdenoise -l duration -x -d 'Stop after this time'
complete -c avdenoise -l frames -x -d 'Stop after this many frames'
complete -c avdenoise -l show -x -a 'split noise map' -d 'Write a view of the work'
complete -c avdenoise -l analyze -d 'Report the noise of each scene'
complete -c avdenoise -l json -d 'Print the analysis as JSON'

complete -c avdenoise -s b -l backend -x -a '(__avdenoise_backends auto cuda rocm vulkan cpu)' -d 'Choose the back ends to try'
complete -c avdenoise -s d -l device -x -a 'all' -d 'Choose the GPUs to use'
complete -c avdenoise -l hwaccel -x -a 'none auto cuda vaapi vulkan' -d 'Decode with video hardware'
complete -c avdenoise -s j -l threads -x -d 'Set the threads for the filter and each codec'
complete -c avdenoise -l explain -d 'Print the device and the passes'
complete -c avdenoise -l list-devices -d 'List the devices'
complete -c avdenoise -l self-test -d 'Compare every usable device with the reference'
complete -c avdenoise -l benchmark -d 'Time the device and each pass'

complete -c avdenoise -s f -l format -x -d 'Choose the container'
complete -c avdenoise -s c -l codec -x -d 'Choose the video encoder'
complete -c avdenoise -l crf -x -d 'Set the constant quality'
complete -c avdenoise -l lossless -d 'Encode without loss'
complete -c avdenoise -l keep-grain -d 'Write AV1 that carries the grain'
complete -c avdenoise -l allow-loss -d 'Go on if picture or sound would be lost'
complete -c avdenoise -s x -l codec-option -x -d 'Set an option of the encoder'
complete -c avdenoise -s y -l overwrite -d 'Replace the output if it exists'
complete -c avdenoise -l skip-existing -d 'Leave out an input whose output exists'
complete -c avdenoise -s O -l output-dir -x -a '(__fish_complete_directories)' -d 'Write each input to this folder'
complete -c avdenoise -l grain-table -r -d 'Describe the removed noise as AV1 film grain'
complete -c avdenoise -l grain-segments -x -a 'scenes one' -d 'Give each scene its grain, or all the same'

complete -c avdenoise -l resume -d 'Keep the work, to go on after an interruption'
complete -c avdenoise -l part -x -d 'Do only one share of the input'
complete -c avdenoise -l join -d 'Make the output from parts'

complete -c avdenoise -s q -l quiet -d 'Print only errors and warnings of lost data'
complete -c avdenoise -s v -l verbose -d 'Also print the device, encoder, scenes and noise'
complete -c avdenoise -l progress -x -a 'auto bar json none' -d 'Choose how progress is shown'
complete -c avdenoise -s h -l help -d 'Print a summary of the options'
complete -c avdenoise -s V -l version -d 'Print the version'
