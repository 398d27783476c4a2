package measure

// The benchmark gives another tool the same requests.
var NewPrompt = newPrompt

const OutputTokens = outputTokens
